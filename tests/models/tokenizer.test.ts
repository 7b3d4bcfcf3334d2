import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeTokenizerFile } from '../../src/models/tokenizer/file.js';
import { loadTokenizer } from '../../src/models/tokenizer/tokenizer.js';
import { temporaryFolder } from './support.js';
import { tinyVocabulary, wordPieceTokenizer, writeModelFiles } from './tiny-model.js';

const added_tokens = ['<s>', '</s>', '<unk>'].map((content, id) => ({ id, content, special: true }));
const frame = {
  added_tokens,
  normalizer: null,
  decoder: null,
  post_processor: { type: 'BertProcessing', cls: ['<s>', 0], sep: ['</s>', 1] },
};

const pieces = ['<s>', '</s>', '<unk>', '▁', 'a', 'b', '▁a', 'ab', 'abb', '▁ba', 'ca', '東', '東a', '😀', '😀b'];
const unigram = {
  ...frame,
  normalizer: { type: 'NFKC' },
  pre_tokenizer: { type: 'Sequence', pretokenizers: [{ type: 'WhitespaceSplit' }, { type: 'Metaspace' }] },
  model: { type: 'Unigram', unk_id: 2, vocab: pieces.map((piece, id) => [piece, -Math.sqrt(id + 0.3)]) },
};

const bytePieces = ['<s>', '</s>', '<unk>', 'a', 'b', 'Ġ', 'Ċ', 'Ġa', 'ab'];
const bytePairs = {
  ...frame,
  pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false },
  model: {
    type: 'BPE',
    unk_token: '<unk>',
    continuing_subword_prefix: '',
    vocab: Object.fromEntries(bytePieces.map((piece, id) => [piece, id])),
    merges: ['Ġ a', 'a b'],
  },
};

async function load(definition: object, lowerCase: boolean = false) {
  const folder = temporaryFolder();
  await writeModelFiles(folder, { source: definition });
  await writeTokenizerFile(join(folder, 'source'), join(folder, 'built'));
  return loadTokenizer(join(folder, 'built'), lowerCase);
}

const texts = fc.string({ unit: fc.constantFrom(...'aabbcA東😀😁ｂ.  \n'), maxLength: 30 });

test.each([
  ['WordPiece', wordPieceTokenizer(tinyVocabulary())],
  ['Unigram', unigram],
  ['byte pairs', bytePairs],
])('%s gives the ids that the library gives for the whole text, and counts add up', async (_, definition) => {
  const { opening, closing, encode, count } = await load(definition);
  const library = new Tokenizer(definition, {});
  fc.assert(
    fc.property(texts, texts, (one, other) => {
      expect([...opening, ...encode(one), ...closing]).toEqual(library.encode(one).ids);
      expect(count(`${one} ${other}`)).toBe(count(one) + count(other));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('lowers the case for a model that asks', async () => {
  const { encode } = await load(unigram, true);
  expect(encode('ABB')).toEqual(encode('abb'));
});

test('takes a very long run without spaces', async () => {
  const { count } = await load(wordPieceTokenizer(tinyVocabulary()));
  expect(count('a.'.repeat(100_000))).toBe(200_000);
});
