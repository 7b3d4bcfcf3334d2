import { join } from 'node:path';
import type { Pooling } from '../families.js';
import { withSafetensors } from '../safetensors.js';
import { BUILD_FILES, type Manifest } from './build-layout.js';

/** Turns the vectors of a text's tokens into the text's. */
export type Head = (tokens: Float32Array[]) => Float32Array;

const POOLINGS: Record<Pooling, Head> = {
  cls: (tokens) => tokens[0].slice(),
  lasttoken: (tokens) => tokens[tokens.length - 1].slice(),
  max: (tokens) => tokens[0].map((_, i) => Math.max(...tokens.map((token) => token[i]))),
  mean(tokens) {
    const sum = new Float32Array(tokens[0].length);
    for (const token of tokens) for (let i = 0; i < sum.length; i++) sum[i] += token[i];
    return sum.map((value) => value / tokens.length);
  },
};

export async function loadHead(build: string, { pooling, denseLayers }: Manifest): Promise<Head> {
  const layers = await Promise.all(
    denseLayers.map((activation, position) => loadDenseLayer(join(build, BUILD_FILES.dense(position)), activation)),
  );
  return (tokens) => layers.reduce((vector, layer) => layer(vector), POOLINGS[pooling](tokens));
}

function loadDenseLayer(path: string, activation: Manifest['denseLayers'][number]) {
  return withSafetensors(path, async (tensors) => {
    const [outputs, inputs] = tensors.shapeOf('linear.weight');
    const weights = await tensors.read('linear.weight');
    const bias = tensors.has('linear.bias') ? await tensors.read('linear.bias') : new Float32Array(outputs);
    return (vector: Float32Array): Float32Array => {
      if (vector.length !== inputs) throw new Error(`a Dense module takes ${inputs} values, not ${vector.length}`);
      return bias.map((sum, row) => {
        for (let i = 0; i < inputs; i++) sum += weights[row * inputs + i] * vector[i];
        return activation === 'Tanh' ? Math.tanh(sum) : sum;
      });
    };
  });
}
