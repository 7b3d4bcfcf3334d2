import { z } from 'zod';
import { GraphLayers } from '../local/graph-layers.js';
import type { Precision } from '../reference.js';
import { withSafetensors } from '../safetensors.js';

export const vitConfigSchema = z.object({
  hidden_act: z.literal('gelu').default('gelu'),
  num_hidden_layers: z.number(),
  num_attention_heads: z.number(),
  layer_norm_eps: z.number().default(1e-12),
  image_size: z.number().default(224),
  patch_size: z.number().default(16),
});
type VitConfig = z.infer<typeof vitConfigSchema>;

/** Writes the graph of a vision transformer for one picture: `pixel_values` in, `logits` out. */
export function writeVitGraph(weights: string, config: VitConfig, precision: Precision, build: string): Promise<void> {
  return withSafetensors(weights, (tensors) =>
    new VitGraph(new GraphLayers(tensors, precision, build), config).write(),
  );
}

class VitGraph {
  constructor(
    private readonly layers: GraphLayers,
    private readonly config: VitConfig,
  ) {}

  async write(): Promise<void> {
    const { layers } = this;
    const { onnx } = layers;
    const first = await layers.constant('vit.embeddings.cls_token');
    const tokens = onnx.apply('Concat', [first, await this.patches()], { axis: 1 });
    let hidden = onnx.apply('Sum', [tokens, await layers.constant('vit.embeddings.position_embeddings')]);
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      hidden = await this.layer(hidden, `vit.encoder.layer.${layer}`);
    }
    const summary = onnx.apply('Gather', [hidden, onnx.constant(BigInt64Array.of(0n), [])], { axis: 1 });
    const normal = await this.normalize(summary, 'vit.layernorm');
    onnx.finish(await layers.linear(normal, 'classifier', { precision: 'fp32' }), 'logits', [1, 'labels']);
  }

  /** A convolution whose stride is its size is a product with the pixels of each patch. */
  private patches(): Promise<string> {
    const { onnx } = this.layers;
    const { image_size: side, patch_size: patch } = this.config;
    const across = side / patch;
    const places = new BigInt64Array(3 * side * side).map((_, at) => {
      const digit = (unit: number, base: number) => Math.floor(at / unit) % base;
      const y = digit(3 * patch * side, across) * patch + digit(patch, patch);
      const x = digit(3 * patch * patch, across) * patch + digit(1, patch);
      return BigInt((digit(patch * patch, 3) * side + y) * side + x);
    });
    const pixels = onnx.input('pixel_values', 'float32', [1, 3, side, side]);
    const flat = onnx.apply('Reshape', [pixels, onnx.constant(BigInt64Array.of(-1n))]);
    const patches = onnx.apply('Gather', [flat, onnx.constant(places, [1, across * across, 3 * patch * patch])]);
    return this.layers.linear(patches, 'vit.embeddings.patch_embeddings.projection', { precision: 'fp32' });
  }

  private async layer(input: string, name: string): Promise<string> {
    const { layers } = this;
    const { onnx } = layers;
    const normal = await this.normalize(input, `${name}.layernorm_before`);
    const projections: string[] = [];
    for (const part of ['query', 'key', 'value']) {
      projections.push(await layers.linear(normal, `${name}.attention.attention.${part}`));
    }
    const heads = this.config.num_attention_heads;
    const context = onnx.apply('Attention', projections, { q_num_heads: heads, kv_num_heads: heads });
    const attended = onnx.apply('Sum', [input, await layers.linear(context, `${name}.attention.output.dense`)]);
    const narrow = await this.normalize(attended, `${name}.layernorm_after`);
    const wide = onnx.apply('Gelu', [await layers.linear(narrow, `${name}.intermediate.dense`)]);
    return onnx.apply('Sum', [attended, await layers.linear(wide, `${name}.output.dense`)]);
  }

  private async normalize(input: string, name: string): Promise<string> {
    const { layers, config } = this;
    const scaleAndShift = [await layers.constant(`${name}.weight`), await layers.constant(`${name}.bias`)];
    return layers.onnx.apply('LayerNormalization', [input, ...scaleAndShift], { epsilon: config.layer_norm_eps });
  }
}
