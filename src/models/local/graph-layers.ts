import { ELEMENT_TYPES, OnnxWriter } from '../bert/onnx-writer.js';
import { quantizeRows, transpose } from '../bert/quantize.js';
import type { Precision } from '../reference.js';
import type { Safetensors } from '../safetensors.js';

/**
 * An x64 processor without VNNI adds two products of a byte and a weight in 16 bits, which saturate above this
 * (2 × 255 × 64 < 2¹⁵). Giving up one bit lets one file give the same results on every processor.
 */
const WEIGHT_LIMIT = 64;

/** Writes the layers of a checkpoint into a graph. Methods take PyTorch's names, and return those of graph values. */
export class GraphLayers {
  readonly onnx: OnnxWriter;

  constructor(
    readonly tensors: Safetensors,
    private readonly precision: Precision,
    build: string,
  ) {
    this.onnx = new OnnxWriter(build);
  }

  async constant(name: string): Promise<string> {
    return this.onnx.constant(await this.tensors.read(name), this.tensors.shapeOf(name));
  }

  /** The layer `name`, with its bias if it has one. `gain` multiplies the weights. */
  async linear(input: string, name: string, { gain = 1, precision = this.precision } = {}): Promise<string> {
    const { onnx, tensors } = this;
    const stored = await tensors.read(`${name}.weight`);
    const weights = gain === 1 ? stored : stored.map((weight) => weight * gain);
    const [outputs] = tensors.shapeOf(`${name}.weight`);
    const inputs = weights.length / outputs;
    const bias = tensors.has(`${name}.bias`) ? await this.constant(`${name}.bias`) : '';
    if (precision === 'fp32') {
      const product = onnx.apply('MatMul', [input, onnx.constant(transpose(weights, inputs), [inputs, outputs])]);
      return bias ? onnx.apply('Add', [product, bias]) : product;
    }
    const { values, scales } = quantizeRows(weights, inputs, WEIGHT_LIMIT);
    const matrix = onnx.constant(transpose(values, inputs), [inputs, outputs]);
    return onnx.apply('com.microsoft.DynamicQuantizeMatMul', [input, matrix, onnx.constant(scales), '', bias]);
  }

  /** The rows `ids` of the table `name`. */
  async lookUp(ids: string, name: string): Promise<string> {
    const { onnx, tensors } = this;
    if (this.precision === 'fp32') return onnx.apply('Gather', [await this.constant(`${name}.weight`), ids]);
    const [count, width] = tensors.shapeOf(`${name}.weight`);
    const { values, scales } = quantizeRows(await tensors.read(`${name}.weight`), width, 127);
    const rows = onnx.apply('Gather', [onnx.constant(values, [count, width]), ids]);
    const rowScales = onnx.apply('Gather', [onnx.constant(scales, [count, 1]), ids]);
    return onnx.apply('Mul', [onnx.apply('Cast', [rows], { to: ELEMENT_TYPES.float32 }), rowScales]);
  }
}
