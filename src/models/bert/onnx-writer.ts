import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import { BUILD_FILES } from '../local/build-layout.js';

/** The fields of the ONNX format that we write, by their numbers. */
const SCHEMA = `syntax = "proto2";
  message Model { optional int64 version = 1; optional string producer = 2; optional Graph graph = 7;
    repeated OperatorSet operatorSets = 8; }
  message OperatorSet { optional string domain = 1; optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
    repeated Port inputs = 11; repeated Port outputs = 12; }
  message Node { repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
    repeated Attribute attributes = 5; optional string domain = 7; }
  message Attribute { optional string name = 1; optional float real = 2; optional int64 whole = 3;
    optional int32 kind = 20; }
  message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8;
    optional bytes data = 9; repeated Entry externalData = 13; optional int32 isExternal = 14; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Port { optional string name = 1; optional PortType type = 2; }
  message PortType { optional TensorType tensor = 1; }
  message TensorType { optional int32 type = 1; optional Shape shape = 2; }
  message Shape { repeated Dimension dimensions = 1; }
  message Dimension { optional int64 size = 1; optional string name = 2; }`;

export const ELEMENT_TYPES = { float32: 1, int8: 3, int64: 7 } as const;
export type ElementType = keyof typeof ELEMENT_TYPES;

type Values = Float32Array | Int8Array | BigInt64Array;

/** Larger tensors go to a file beside the graph, each on a page boundary so that the runtime can map it. */
const PAGE_BYTES = 4096;

/** Writes an ONNX graph into a build. Methods return the names of the values they add. */
export class OnnxWriter {
  private readonly graph = {
    name: 'encoder',
    nodes: [] as object[],
    constants: [] as object[],
    inputs: [] as object[],
    outputs: [] as object[],
  };
  private weightBytes = 0;
  private valueCount = 0;

  constructor(private readonly build: string) {}

  input(name: string, type: ElementType, shape: (number | string)[]): string {
    this.graph.inputs.push(port(name, type, shape));
    return name;
  }

  constant(values: Values, shape: number[] = [values.length]): string {
    const name = `constant${this.valueCount++}`;
    const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const type = values instanceof Float32Array ? 'float32' : values instanceof Int8Array ? 'int8' : 'int64';
    const content = data.length < PAGE_BYTES ? { data } : this.storeOutside(data);
    this.graph.constants.push({ name, shape, type: ELEMENT_TYPES[type], ...content });
    return name;
  }

  /** Adds an operator such as `Add` or `com.microsoft.DynamicQuantizeMatMul`. An attribute that is whole is an integer. */
  apply(operator: string, inputs: string[], attributes: Record<string, number> = {}): string {
    const output = `value${this.valueCount++}`;
    const path = operator.split('.');
    this.graph.nodes.push({
      operator: path.pop(),
      domain: path.join('.'),
      inputs,
      outputs: [output],
      attributes: Object.entries(attributes).map(([name, value]) =>
        Number.isInteger(value) ? { name, whole: value, kind: 2 } : { name, real: value, kind: 1 },
      ),
    });
    return output;
  }

  /** Makes `value` the graph's output, and writes the graph. */
  finish(value: string, name: string, shape: (number | string)[]): void {
    this.graph.nodes.push({ operator: 'Identity', inputs: [value], outputs: [name] });
    this.graph.outputs.push(port(name, 'float32', shape));
    const operatorSets = [
      { domain: '', version: 23 },
      { domain: 'com.microsoft', version: 1 },
    ];
    const model = { version: 11, producer: 'gristmill', operatorSets, graph: this.graph };
    const bytes = protobuf.parse(SCHEMA).root.lookupType('Model').encode(model).finish();
    writeFileSync(join(this.build, BUILD_FILES.graph), bytes);
  }

  private storeOutside(data: Uint8Array): object {
    const place = { location: BUILD_FILES.weights, offset: this.weightBytes, length: data.length };
    const padding = new Uint8Array(Math.ceil(data.length / PAGE_BYTES) * PAGE_BYTES - data.length);
    for (const bytes of [data, padding]) {
      appendFileSync(join(this.build, BUILD_FILES.weights), bytes);
      this.weightBytes += bytes.length;
    }
    return {
      isExternal: 1,
      externalData: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })),
    };
  }
}

function port(name: string, type: ElementType, shape: (number | string)[]): object {
  const dimensions = shape.map((size) => (typeof size === 'number' ? { size } : { name: size }));
  return { name, type: { tensor: { type: ELEMENT_TYPES[type], shape: { dimensions } } } };
}
