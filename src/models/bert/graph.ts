import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BUILD_FILES } from '../local/build-layout.js';
import type { Precision } from '../reference.js';
import { type Safetensors, withSafetensors } from '../safetensors.js';
import type { BertConfig } from './config.js';
import { ELEMENT_TYPES, OnnxWriter } from './onnx-writer.js';
import { quantizeRows, transpose } from './quantize.js';

/** Part of every identity: raise it with any change here that moves the vectors. */
export const GRAPH_VERSION = 2;

/**
 * An x64 processor without VNNI adds two products of a byte and a weight in 16 bits, which saturate above this
 * (2 × 255 × 64 < 2¹⁵). Giving up one bit lets one file give the same vectors on every processor.
 */
const WEIGHT_LIMIT = 64;

/** A word table with more rows stays out of the graph, which then takes the rows as its input `word_rows`. */
export const MOST_WORDS_IN_GRAPH = 65_536;
const ROWS_PER_READ = 1024;

/** Writes the graph of a BERT encoder for unpadded texts: `input_ids` in, `last_hidden_state` out. */
export function writeBertGraph(
  weights: string,
  config: BertConfig,
  precision: Precision,
  build: string,
): Promise<void> {
  return withSafetensors(weights, (tensors) => new BertGraph(tensors, config, precision, build).write());
}

class BertGraph {
  private readonly onnx: OnnxWriter;
  /** A checkpoint saved with a task's head keeps the encoder under a prefix. */
  private readonly root: string;

  constructor(
    private readonly tensors: Safetensors,
    private readonly config: BertConfig,
    private readonly precision: Precision,
    private readonly build: string,
  ) {
    this.onnx = new OnnxWriter(build);
    this.root = tensors.has('bert.embeddings.word_embeddings.weight') ? 'bert.' : '';
  }

  async write(): Promise<void> {
    const ids = this.onnx.input('input_ids', 'int64', ['batch', 'tokens']);
    let hidden = await this.addAndNormalize(await this.words(ids), await this.positions(ids), `${this.root}embeddings`);
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      hidden = await this.layer(hidden, `${this.root}encoder.layer.${layer}`);
    }
    this.onnx.finish(hidden, 'last_hidden_state', ['batch', 'tokens', this.config.hidden_size]);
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
    const firstType = await this.tensors.read(`${this.root}embeddings.token_type_embeddings.weight`, 0, 1);
    const table = (await this.tensors.read(name)).map((value, i) => value + firstType[i % firstType.length]);
    const { onnx } = this;
    const length = onnx.apply('Shape', [ids], { start: 1 });
    return onnx.apply('Slice', [
      onnx.constant(table, this.tensors.shapeOf(name)),
      onnx.constant(BigInt64Array.of(0n)),
      length,
    ]);
  }

  private async layer(input: string, name: string): Promise<string> {
    const projections: string[] = [];
    for (const part of ['query', 'key', 'value'])
      projections.push(await this.linear(input, `${name}.attention.self.${part}`));
    const heads = this.config.num_attention_heads;
    const context = this.onnx.apply('Attention', projections, { q_num_heads: heads, kv_num_heads: heads });
    const mixed = await this.linear(context, `${name}.attention.output.dense`);
    const attended = await this.addAndNormalize(mixed, input, `${name}.attention.output`);
    const widened = this.onnx.apply('Gelu', [await this.linear(attended, `${name}.intermediate.dense`)]);
    return this.addAndNormalize(await this.linear(widened, `${name}.output.dense`), attended, `${name}.output`);
  }

  private async linear(input: string, name: string): Promise<string> {
    const { onnx } = this;
    const [outputs, inputs] = this.tensors.shapeOf(`${name}.weight`);
    const weights = await this.tensors.read(`${name}.weight`);
    const bias = await this.constant(`${name}.bias`);
    if (this.precision === 'fp32') {
      return onnx.apply('Add', [
        onnx.apply('MatMul', [input, onnx.constant(transpose(weights, inputs), [inputs, outputs])]),
        bias,
      ]);
    }
    const { values, scales } = quantizeRows(weights, inputs, WEIGHT_LIMIT);
    const matrix = onnx.constant(transpose(values, inputs), [inputs, outputs]);
    return onnx.apply('com.microsoft.DynamicQuantizeMatMul', [input, matrix, onnx.constant(scales), '', bias]);
  }

  private async addAndNormalize(input: string, skipped: string, name: string): Promise<string> {
    const scaleAndShift = [
      await this.constant(`${name}.LayerNorm.weight`),
      await this.constant(`${name}.LayerNorm.bias`),
    ];
    // Not Add, which the runtime would fuse into a SkipLayerNormalization that takes six times as long as these two.
    const sum = this.onnx.apply('Sum', [input, skipped]);
    return this.onnx.apply('LayerNormalization', [sum, ...scaleAndShift], { epsilon: this.config.layer_norm_eps });
  }

  private async constant(name: string): Promise<string> {
    return this.onnx.constant(await this.tensors.read(name));
  }
}
