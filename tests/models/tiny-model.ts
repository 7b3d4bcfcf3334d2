import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export const TINY_DIMENSIONS = 128;
export const TINY_WINDOW = 256;

export type Tensors = Record<string, { shape: number[]; values: Float32Array }>;

/**
 * Writes a BERT model of random weights in the layout of the hub. Its one layer changes little, so a text's vector is
 * near the mean of its pieces', and texts that share words are closer. Words of letters and digits take about a token
 * for every two characters; other scripts are unknown to it.
 */
export async function writeTinyModel(folder: string, seed: number = 1): Promise<void> {
  const pieces = tinyVocabulary();
  await writeModelFiles(folder, {
    'config.json': {
      model_type: 'bert',
      hidden_size: TINY_DIMENSIONS,
      num_hidden_layers: 1,
      num_attention_heads: 4,
      max_position_embeddings: TINY_WINDOW,
    },
    'model.safetensors': safetensors(bertTensors(pieces.length, seed)),
    'tokenizer.json': wordPieceTokenizer(pieces),
    '1_Pooling/config.json': { pooling_mode_mean_tokens: true },
  });
}

/** Anything but bytes is written as JSON. */
export async function writeModelFiles(folder: string, files: Record<string, object>): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content instanceof Uint8Array ? content : JSON.stringify(content));
  }
}

export function tinyVocabulary(): string[] {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const characters = [...letters, ...'0123456789'];
  const extend = (starts: string[], ends: string[]) => starts.flatMap((start) => ends.map((end) => start + end));
  const short = [...characters, ...extend(characters, characters)];
  const triples = extend(extend(letters, letters), letters);
  return ['[PAD]', '[UNK]', '[CLS]', '[SEP]', ...'.,:;!?-()', ...short, ...extend(['##'], short), ...triples];
}

export function wordPieceTokenizer(pieces: string[]): object {
  return {
    added_tokens: pieces.slice(0, 4).map((content, id) => ({ id, content, special: true })),
    normalizer: { type: 'BertNormalizer', clean_text: true, handle_chinese_chars: true, lowercase: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 2], sep: ['[SEP]', 3] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(pieces.map((piece, id) => [piece, id])),
    },
  };
}

/** `strength` is the size of the layer's weights, beside word vectors of size 1. */
export function bertTensors(wordCount: number, seed: number, strength: number = 0.02): Tensors {
  const width = TINY_DIMENSIONS;
  const tensors: Tensors = {};
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  function add(name: string, shape: number[], spread: number, centre: number = 0): void {
    const values = new Float32Array(shape.reduce((product, length) => product * length));
    for (let i = 0; i < values.length; i++) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      values[i] = centre + (spread * state) / 2 ** 31;
    }
    tensors[name] = { shape, values };
  }
  function addLinear(name: string, outputs: number, inputs: number): void {
    add(`encoder.layer.0.${name}.weight`, [outputs, inputs], strength);
    add(`encoder.layer.0.${name}.bias`, [outputs], strength);
  }

  add('embeddings.word_embeddings.weight', [wordCount, width], 1);
  // [SEP] cancels [CLS], or all short texts would be alike.
  const words = tensors['embeddings.word_embeddings.weight'].values;
  for (let i = 0; i < width; i++) words[3 * width + i] = -words[2 * width + i];
  add('embeddings.position_embeddings.weight', [TINY_WINDOW, width], strength);
  add('embeddings.token_type_embeddings.weight', [2, width], strength);
  for (const part of ['self.query', 'self.key', 'self.value', 'output.dense'])
    addLinear(`attention.${part}`, width, width);
  addLinear('intermediate.dense', 2 * width, width);
  addLinear('output.dense', width, 2 * width);
  for (const name of ['embeddings', 'encoder.layer.0.attention.output', 'encoder.layer.0.output']) {
    add(`${name}.LayerNorm.weight`, [width], strength, 1);
    add(`${name}.LayerNorm.bias`, [width], strength);
  }
  return tensors;
}

export function safetensors(
  tensors: Record<string, { shape: number[]; values: ArrayBufferView; dtype?: string }>,
): Buffer {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { shape, values, dtype = 'F32' }]) => {
    end += values.byteLength;
    return [name, { dtype, shape, data_offsets: [end - values.byteLength, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const bodies = Object.values(tensors).map(({ values }) => Buffer.from(values.buffer));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, ...bodies]);
}
