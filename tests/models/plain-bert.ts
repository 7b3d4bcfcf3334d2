import { dot } from './support.js';
import { type Tensors, TINY_DIMENSIONS } from './tiny-model.js';

const HEADS = 4;

/** The tiny model's network from the textbook formulas, to check the graph against. One vector per token. */
export function plainBert(tensors: Tensors, ids: number[]): number[][] {
  function row(name: string, index: number): number[] {
    const { shape, values } = tensors[`${name}.weight`];
    return [...values.subarray(index * shape[1], (index + 1) * shape[1])];
  }
  const add = (a: number[], b: number[]) => a.map((value, i) => value + b[i]);
  function linear(name: string, input: number[]): number[] {
    const path = `encoder.layer.0.${name}`;
    return Array.from(tensors[`${path}.bias`].values, (bias, i) => bias + dot(input, row(path, i)));
  }
  function normalize(name: string, input: number[]): number[] {
    const mean = input.reduce((sum, value) => sum + value) / input.length;
    const centred = input.map((value) => value - mean);
    const deviation = Math.sqrt(dot(centred, centred) / input.length);
    const [scale, shift] = ['weight', 'bias'].map((part) => tensors[`${name}.LayerNorm.${part}`].values);
    return centred.map((value, i) => (value / deviation) * scale[i] + shift[i]);
  }

  const embedded = ids.map((id, position) => {
    const place = add(row('embeddings.position_embeddings', position), row('embeddings.token_type_embeddings', 0));
    return normalize('embeddings', add(row('embeddings.word_embeddings', id), place));
  });
  const [queries, keys, values] = ['query', 'key', 'value'].map((part) =>
    embedded.map((token) => linear(`attention.self.${part}`, token)),
  );
  const size = TINY_DIMENSIONS / HEADS;
  return embedded.map((token, position) => {
    const context = Array.from({ length: HEADS }, (_, head) => {
      const part = (vector: number[]) => vector.slice(head * size, (head + 1) * size);
      const weights = keys.map((key) => Math.exp(dot(part(queries[position]), part(key)) / Math.sqrt(size)));
      const total = weights.reduce((sum, weight) => sum + weight);
      return values.map((value, i) => part(value).map((x) => (x * weights[i]) / total)).reduce(add);
    }).flat();
    const mixed = linear('attention.output.dense', context);
    const attended = normalize('encoder.layer.0.attention.output', add(mixed, token));
    const widened = linear('intermediate.dense', attended).map(gelu);
    return normalize('encoder.layer.0.output', add(linear('output.dense', widened), attended));
  });
}

/** The usual approximation, within 0.001 of the exact function. */
function gelu(x: number): number {
  return 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));
}
