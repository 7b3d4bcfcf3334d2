import { Tokenizer } from '@huggingface/tokenizers';
import { LRUCache } from 'lru-cache';
import { readTokenizerFile } from './file.js';
import { segment } from './unigram.js';

export interface TextTokenizer {
  /** The special tokens that go before and after a text. */
  opening: number[];
  closing: number[];
  encode(text: string): number[];
  /** A word without white space, as if a space came before it. */
  encodeWord(word: string): number[];
  /** Additive over text split at white space. */
  count(text: string): number;
}

const REMEMBERED_WORDS = 50_000;
const LONGEST_REMEMBERED_WORD = 40;

export async function loadTokenizer(path: string, lowerCase: boolean): Promise<TextTokenizer> {
  const { packed, ...file } = await readTokenizerFile(path);
  const library = new Tokenizer(packed ? { ...file, added_tokens: [] } : file, {});

  function encodeAfresh(original: string): number[] {
    const text = lowerCase ? original.toLowerCase() : original;
    if (!packed) return library.encode(text, { add_special_tokens: false }).ids;
    const normalized: string = library.normalizer?.(text) ?? text;
    const words: string[] = library.pre_tokenizer?.(normalized, { section_index: 0 }) ?? [normalized];
    return words.flatMap((word) => segment(word, packed));
  }

  // Byte-pair models make tokens of white space too, so for them words give only a close count.
  const splitsAtSpaces =
    packed !== undefined || ('continuing_subword_prefix' in file.model && !('merges' in file.model));
  const remembered = new LRUCache<string, number[]>({ max: REMEMBERED_WORDS });
  function encodeWord(word: string): number[] {
    let ids = remembered.get(word);
    if (!ids) {
      ids = encodeAfresh(splitsAtSpaces ? word : ` ${word}`);
      // A copy, since a substring keeps its whole document in memory.
      if (word.length <= LONGEST_REMEMBERED_WORD) remembered.set(Buffer.from(word).toString(), ids);
    }
    return ids;
  }

  function encodeByWord(text: string): number[] {
    const ids: number[] = [];
    for (const word of wordsOf(text)) for (const id of encodeWord(word)) ids.push(id);
    return ids;
  }

  const framed: string[] = library.post_processor?.([''], null, true).tokens ?? [''];
  const idOf = (token: string) =>
    file.added_tokens.find(({ content }) => content === token)?.id ?? library.token_to_id(token);
  return {
    opening: framed.slice(0, framed.indexOf('')).map(idOf),
    closing: framed.slice(framed.indexOf('') + 1).map(idOf),
    encode: splitsAtSpaces ? encodeByWord : encodeAfresh,
    encodeWord,
    count: (text) => wordsOf(text).reduce((sum, word) => sum + encodeWord(word).length, 0),
  };
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
