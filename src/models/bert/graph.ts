import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BUILD_FILES } from '../local/build-layout.js';
import { GraphLayers } from '../local/graph-layers.js';
import type { Precision } from '../reference.js';
import { type Safetensors, withSafetensors } from '../safetensors.js';
import type { EncoderConfig } from './config.js';
import { LAYOUTS, type Layout } from './layouts.js';
import { ELEMENT_TYPES, type OnnxWriter } from './onnx-writer.js';
import { quantizeRows } from './quantize.js';

/** Part of every identity: raise it with any change here that moves the vectors. */
export const GRAPH_VERSION = 2;

/** A word table with more rows stays out of the graph, which then takes the rows as its input `word_rows`. */
export const MOST_WORDS_IN_GRAPH = 65_536;
const ROWS_PER_READ = 1024;
/** For a head, which is small and decides the scores. */
const FULL_PRECISION = { precision: 'fp32' } as const;

/** What a classifier gives scores for: the whole text, or each token. */
export type ClassifierHead = 'text' | 'token';

/** Writes the graph of an encoder for unpadded texts: `input_ids` in, and `last_hidden_state` or a head's `logits` out. */
export function writeBertGraph(
  weights: string,
  config: EncoderConfig,
  precision: Precision,
  build: string,
  head?: ClassifierHead,
): Promise<void> {
  return withSafetensors(weights, (tensors) => new BertGraph(tensors, config, precision, build).write(head));
}

class BertGraph {
  private readonly layers: GraphLayers;
  private readonly onnx: OnnxWriter;
  private readonly layout: Layout;
  /** A checkpoint saved with a task's head keeps the encoder under a prefix. */
  private readonly root: string;

  constructor(
    private readonly tensors: Safetensors,
    private readonly config: EncoderConfig,
    private readonly precision: Precision,
    private readonly build: string,
  ) {
    this.layers = new GraphLayers(tensors, precision, build);
    this.onnx = this.layers.onnx;
    this.layout = LAYOUTS[config.model_type];
    this.root = tensors.has(`${config.model_type}.embeddings.word_embeddings.weight`) ? `${config.model_type}.` : '';
  }

  async write(head?: ClassifierHead): Promise<void> {
    const { onnx, root } = this;
    const ids = onnx.input('input_ids', 'int64', ['batch', 'tokens']);
    let hidden = await this.addAndNormalize(
      await this.words(ids),
      await this.positions(ids),
      `${root}embeddings.LayerNorm`,
    );
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      hidden = await this.layer(hidden, `${root}${this.layout.layers}.${layer}`);
    }
    if (!head) return onnx.finish(hidden, 'last_hidden_state', ['batch', 'tokens', this.config.hidden_size]);
    const scores =
      head === 'text' ? await this.textScores(hidden) : await this.layers.linear(hidden, 'classifier', FULL_PRECISION);
    onnx.finish(scores, 'logits', ['batch', 'rows', 'labels']);
  }

  private async textScores(hidden: string): Promise<string> {
    const { onnx } = this;
    const { dense, activation, scores } = this.layout.textHead;
    const first = onnx.apply('Gather', [hidden, onnx.constant(BigInt64Array.of(0n))], { axis: 1 });
    return this.layers.linear(
      onnx.apply(activation, [await this.layers.linear(first, dense, FULL_PRECISION)]),
      scores,
      FULL_PRECISION,
    );
  }

  private async words(ids: string): Promise<string> {
    const name = `${this.root}embeddings.word_embeddings.weight`;
    const [count, width] = this.tensors.shapeOf(name);
    const isQuantized = this.precision === 'int8';
    const table = count > MOST_WORDS_IN_GRAPH ? undefined : new (isQuantized ? Int8Array : Float32Array)(count * width);
    const scales = new Float32Array(count);
    for (let first = 0; first < count; first += ROWS_PER_READ) {
      const original = await this.tensors.read(name, first, ROWS_PER_READ);
      const quantized = isQuantized ? quantizeRows(original, width, 127) : undefined;
      if (quantized) scales.set(quantized.scales, first);
      const values = quantized?.values ?? original;
      if (table) table.set(values, first * width);
      else await appendFile(join(this.build, BUILD_FILES.words), new Uint8Array(values.buffer));
    }
    const { onnx } = this;
    const rows = table
      ? onnx.apply('Gather', [onnx.constant(table, [count, width]), ids])
      : onnx.input('word_rows', isQuantized ? 'int8' : 'float32', ['batch', 'tokens', width]);
    if (!isQuantized) return rows;
    const rowScales = onnx.apply('Gather', [onnx.constant(scales, [count, 1]), ids]);
    return onnx.apply('Mul', [onnx.apply('Cast', [rows], { to: ELEMENT_TYPES.float32 }), rowScales]);
  }

  /** Every token is of the first type, so that type's vector is added to the positions beforehand. */
  private async positions(ids: string): Promise<string> {
    const name = `${this.root}embeddings.position_embeddings.weight`;
    const { hasTokenTypes, firstPosition } = this.layout;
    const width = this.config.hidden_size;
    const firstType = hasTokenTypes
      ? await this.tensors.read(`${this.root}embeddings.token_type_embeddings.weight`, 0, 1)
      : new Float32Array(width);
    const table = (await this.tensors.read(name, firstPosition)).map((value, i) => value + firstType[i % width]);
    const { onnx } = this;
    const length = onnx.apply('Shape', [ids], { start: 1 });
    return onnx.apply('Slice', [
      onnx.constant(table, [table.length / width, width]),
      onnx.constant(BigInt64Array.of(0n)),
      length,
    ]);
  }

  private async layer(input: string, name: string): Promise<string> {
    const { layout } = this;
    const projections: string[] = [];
    for (const part of layout.projections) projections.push(await this.layers.linear(input, `${name}.${part}`));
    const heads = this.config.num_attention_heads;
    const context = this.onnx.apply('Attention', projections, { q_num_heads: heads, kv_num_heads: heads });
    const mixed = await this.layers.linear(context, `${name}.${layout.mix}`);
    const attended = await this.addAndNormalize(mixed, input, `${name}.${layout.mixNorm}`);
    const widened = this.onnx.apply('Gelu', [await this.layers.linear(attended, `${name}.${layout.widen}`)]);
    const narrowed = await this.layers.linear(widened, `${name}.${layout.narrow}`);
    return this.addAndNormalize(narrowed, attended, `${name}.${layout.narrowNorm}`);
  }

  private async addAndNormalize(input: string, skipped: string, name: string): Promise<string> {
    const scaleAndShift = [await this.layers.constant(`${name}.weight`), await this.layers.constant(`${name}.bias`)];
    // Not Add, which the runtime would fuse into a SkipLayerNormalization that takes six times as long as these two.
    const sum = this.onnx.apply('Sum', [input, skipped]);
    return this.onnx.apply('LayerNormalization', [sum, ...scaleAndShift], { epsilon: this.config.layer_norm_eps });
  }
}
