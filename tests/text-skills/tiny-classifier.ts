import { temporaryFolder } from '../models/support.js';
import {
  bertTensors,
  safetensors,
  type Tensors,
  TINY_DIMENSIONS as WIDTH,
  writeModelFiles,
} from '../models/tiny-model.js';

export interface TinyClassifier {
  head: 'text' | 'token';
  /** The words that give each label. The first label is what other words give. */
  words: Record<string, string[]>;
  family?: 'bert' | 'roberta' | 'distilbert';
  card?: string;
}

const DISTILBERT_NAMES: [string, string][] = [
  ['encoder.', 'transformer.'],
  ['self.query', 'q_lin'],
  ['self.key', 'k_lin'],
  ['self.value', 'v_lin'],
  ['attention.output.dense', 'attention.out_lin'],
  ['attention.output.LayerNorm', 'sa_layer_norm'],
  ['intermediate.dense', 'ffn.lin1'],
  ['output.dense', 'ffn.lin2'],
  ['output.LayerNorm', 'output_layer_norm'],
];
const TEXT_HEADS = {
  bert: ['bert.pooler.dense', 'classifier'],
  roberta: ['classifier.dense', 'classifier.out_proj'],
  distilbert: ['pre_classifier', 'classifier'],
};

/**
 * A real one-layer network in the layout of the hub, with weights set so that each listed word raises the dimension
 * that its label reads. Its window is 62 tokens, and a word that is not listed is one unknown token.
 */
export async function writeTinyClassifier(
  { head, words, family = 'bert', card }: TinyClassifier,
  folder = temporaryFolder(),
) {
  const labels = Object.keys(words);
  const pieces = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', ...Object.values(words).flat()];
  const matrix = (rows: number, at: (row: number, column: number) => number) => ({
    shape: [rows, WIDTH],
    values: Float32Array.from({ length: rows * WIDTH }, (_, i) => at(Math.floor(i / WIDTH), i % WIDTH)),
  });
  const diagonal = (rows: number, value: number) => matrix(rows, (row, column) => (row === column ? value : 0));

  const encoder = bertTensors(pieces.length, 1, 0.001);
  encoder['embeddings.word_embeddings.weight'] = matrix(pieces.length, (id, column) =>
    column >= 16 ? (-1) ** column : words[labels[column]]?.includes(pieces[id]) ? 8 : 0,
  );
  const tensors: Tensors = {};
  const [dense, scores] = head === 'text' ? TEXT_HEADS[family] : [undefined, 'classifier'];
  if (dense) {
    // Even attention, so that the first token gets the mean of all.
    for (const part of ['self.value', 'output.dense'])
      encoder[`encoder.layer.0.attention.${part}.weight`] = diagonal(WIDTH, 1);
    tensors[`${dense}.weight`] = diagonal(WIDTH, 2);
  }
  tensors[`${scores}.weight`] = diagonal(labels.length, dense ? 20 : 1);
  tensors[`${scores}.bias`] = {
    shape: [labels.length],
    values: Float32Array.from(labels, (label) => (/^O$|neutral/.test(label) ? 3 : 0)),
  };
  for (const [name, tensor] of Object.entries(encoder)) {
    const renamed =
      family === 'distilbert' ? DISTILBERT_NAMES.reduce((text, [from, to]) => text.replace(from, to), name) : name;
    tensors[`${family}.${renamed}`] = tensor;
  }

  const sizes =
    family === 'distilbert'
      ? { dim: WIDTH, n_layers: 1, n_heads: 4 }
      : { hidden_size: WIDTH, num_hidden_layers: 1, num_attention_heads: 4 };
  await writeModelFiles(folder, {
    'config.json': { model_type: family, ...sizes, max_position_embeddings: 64, id2label: { ...labels } },
    'model.safetensors': safetensors(tensors),
    'vocab.txt': Buffer.from(pieces.join('\n')),
    'tokenizer_config.json': { do_lower_case: head === 'text' },
    ...(card && { 'README.md': Buffer.from(card) }),
  });
  return folder;
}

export function writeTinyTagger(more: Record<string, string[]> = {}): Promise<string> {
  const words = {
    O: [],
    'B-PER': ['John', 'Mary', 'Jean'],
    'I-PER': ['Smith'],
    'B-ORG': ['Contoso'],
    'B-LOC': ['Paris'],
    ...more,
  };
  return writeTinyClassifier({ head: 'token', words });
}
