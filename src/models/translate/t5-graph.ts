import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { transpose } from '../bert/quantize.js';
import { GraphLayers } from '../local/graph-layers.js';
import type { Precision } from '../reference.js';
import { withSafetensors } from '../safetensors.js';

export const t5ConfigSchema = z.object({
  model_type: z.literal('t5'),
  num_layers: z.number(),
  num_decoder_layers: z.number().nullish(),
  num_heads: z.number(),
  d_kv: z.number(),
  feed_forward_proj: z.enum(['relu', 'gated-gelu']).default('relu'),
  layer_norm_epsilon: z.number().default(1e-6),
  relative_attention_num_buckets: z.number().default(32),
  relative_attention_max_distance: z.number().default(128),
});
export type T5Config = z.infer<typeof t5ConfigSchema>;

type Half = 'encoder' | 'decoder';

/**
 * Writes a graph for each half, in a folder of its name. Both take `ids`, and the `buckets` of the distances between
 * tokens. Keys and values are numbered from 0: the first layer's key, its value, the second layer's key, and so on.
 * - The encoder's `output` stacks the keys and values by which the decoder reads the source.
 * - The decoder takes one token, those as `source0`…, and its own so far as `past0`…. Its `output` is the token's
 *   keys and values, then the logits.
 */
export function writeT5Graphs(weights: string, config: T5Config, precision: Precision, build: string): Promise<void> {
  return withSafetensors(weights, async (tensors) => {
    for (const half of ['encoder', 'decoder'] as const) {
      await mkdir(join(build, half));
      await new T5Graph(new GraphLayers(tensors, precision, join(build, half)), config)[half]();
    }
  });
}

class T5Graph {
  private readonly width: number;
  private readonly decoderLayers: number;

  constructor(
    private readonly layers: GraphLayers,
    private readonly config: T5Config,
  ) {
    this.width = config.num_heads * config.d_kv;
    this.decoderLayers = config.num_decoder_layers ?? config.num_layers;
  }

  async encoder(): Promise<void> {
    const { onnx } = this.layers;
    let [hidden, bias] = await this.inputs('encoder');
    for (let layer = 0; layer < this.config.num_layers; layer++) {
      const name = `encoder.block.${layer}.layer`;
      const normal = await this.normalize(hidden, `${name}.0.layer_norm`);
      const memory = await this.keyAndValue(normal, `${name}.0.SelfAttention`);
      hidden = await this.attend(hidden, normal, [...memory, bias], `${name}.0.SelfAttention`);
      hidden = await this.feedForward(hidden, `${name}.1`, 'encoder');
    }
    const encoded = await this.normalize(hidden, 'encoder.final_layer_norm');
    const memories: string[] = [];
    for (let layer = 0; layer < this.decoderLayers; layer++) {
      memories.push(...(await this.keyAndValue(encoded, `decoder.block.${layer}.layer.1.EncDecAttention`)));
    }
    onnx.finish(onnx.apply('Concat', memories, { axis: 0 }), 'output', [memories.length, 'tokens', this.width]);
  }

  async decoder(): Promise<void> {
    const { onnx, tensors } = this.layers;
    let [hidden, bias] = await this.inputs('decoder');
    const outputs: string[] = [];
    for (let layer = 0; layer < this.decoderLayers; layer++) {
      const name = `decoder.block.${layer}.layer`;
      const given = (kind: string) =>
        [0, 1].map((part) => onnx.input(`${kind}${2 * layer + part}`, 'float32', [1, kind, this.width]));
      const normal = await this.normalize(hidden, `${name}.0.layer_norm`);
      const present = await this.keyAndValue(normal, `${name}.0.SelfAttention`);
      outputs.push(...present);
      const memory = given('past').map((past, part) => onnx.apply('Concat', [past, present[part]], { axis: 1 }));
      hidden = await this.attend(hidden, normal, [...memory, bias], `${name}.0.SelfAttention`);
      const asking = await this.normalize(hidden, `${name}.1.layer_norm`);
      hidden = await this.attend(hidden, asking, given('source'), `${name}.1.EncDecAttention`);
      hidden = await this.feedForward(hidden, `${name}.2`, 'decoder');
    }
    // A head that is the word table lacks its constant factor here, which cannot change the likeliest token.
    const head = tensors.has('lm_head.weight') ? 'lm_head' : 'shared';
    outputs.push(await this.layers.linear(await this.normalize(hidden, 'decoder.final_layer_norm'), head));
    onnx.finish(onnx.apply('Concat', outputs, { axis: 2 }), 'output', [1, 'tokens', 'values']);
  }

  private async inputs(half: Half): Promise<[words: string, bias: string]> {
    const { onnx, tensors } = this.layers;
    const heads = this.config.num_heads;
    const biases = await tensors.read(`${half}.block.0.layer.0.SelfAttention.relative_attention_bias.weight`);
    const table = onnx.constant(transpose(biases, heads), [1, heads, biases.length / heads]);
    return [
      await this.layers.lookUp(onnx.input('ids', 'int64', [1, 'tokens']), 'shared'),
      onnx.apply('Gather', [table, onnx.input('buckets', 'int64', ['tokens', 'keys'])], { axis: 2 }),
    ];
  }

  private async keyAndValue(input: string, name: string): Promise<string[]> {
    return [await this.layers.linear(input, `${name}.k`), await this.layers.linear(input, `${name}.v`)];
  }

  private async attend(hidden: string, normal: string, memory: string[], name: string): Promise<string> {
    const { layers, config } = this;
    // T5 does not scale its scores, so the gain undoes what the operator does.
    const query = await layers.linear(normal, `${name}.q`, { gain: Math.sqrt(config.d_kv) });
    const heads = { q_num_heads: config.num_heads, kv_num_heads: config.num_heads };
    const context = layers.onnx.apply('Attention', [query, ...memory], heads);
    return layers.onnx.apply('Sum', [hidden, await layers.linear(context, `${name}.o`)]);
  }

  private async feedForward(hidden: string, name: string, half: Half): Promise<string> {
    const { layers } = this;
    const { onnx } = layers;
    const normal = await this.normalize(hidden, `${name}.layer_norm`);
    const widen = (part: string) => layers.linear(normal, `${name}.DenseReluDense.${part}`);
    const wide =
      this.config.feed_forward_proj === 'relu'
        ? onnx.apply('Relu', [await widen('wi')])
        : onnx.apply('Mul', [onnx.apply('com.microsoft.FastGelu', [await widen('wi_0')]), await widen('wi_1')]);
    // Some tokens have huge values here. In 8 bits they would drown the others, which only the encoder runs at once.
    const exact = half === 'encoder' ? { precision: 'fp32' as const } : {};
    return onnx.apply('Sum', [hidden, await layers.linear(wide, `${name}.DenseReluDense.wo`, exact)]);
  }

  private async normalize(input: string, name: string): Promise<string> {
    const scale = await this.layers.constant(`${name}.weight`);
    return this.layers.onnx.apply('RMSNormalization', [input, scale], { epsilon: this.config.layer_norm_epsilon });
  }
}
