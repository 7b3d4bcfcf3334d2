import { readFile, writeFile } from 'node:fs/promises';

const SPECIAL_TOKENS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]'];

export interface WordPieceSettings {
  do_lower_case: boolean;
  strip_accents?: boolean | null;
}

/** Writes the `tokenizer.json` that an older BERT model's `vocab.txt` stands for. */
export async function writeWordPieceFile(
  vocabulary: string,
  settings: WordPieceSettings,
  target: string,
): Promise<void> {
  const pieces = (await readFile(vocabulary, 'utf8')).split(/\r?\n/);
  const withId = (token: string) => [token, pieces.indexOf(token)];
  const file = {
    added_tokens: SPECIAL_TOKENS.map((content) => ({ id: pieces.indexOf(content), content, special: true })),
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: true,
      lowercase: settings.do_lower_case,
      strip_accents: settings.strip_accents ?? settings.do_lower_case,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: withId('[CLS]'), sep: withId('[SEP]') },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(pieces.map((piece, id) => [piece, id])),
    },
  };
  await writeFile(target, JSON.stringify(file));
}
