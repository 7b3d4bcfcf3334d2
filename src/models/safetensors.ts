import { type FileHandle, open } from 'node:fs/promises';
import { basename } from 'node:path';
import { GristmillError } from '../definitions/errors.js';

/** A safetensors file, read a piece at a time. */
export interface Safetensors {
  has(name: string): boolean;
  shapeOf(name: string): number[];
  /** The tensor as float32, or only the given range of its rows. */
  read(name: string, firstRow?: number, rowCount?: number): Promise<Float32Array>;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

const FORMATS: Record<string, { bytes: number; decode(buffer: ArrayBuffer): Float32Array }> = {
  F32: { bytes: 4, decode: (buffer) => new Float32Array(buffer) },
  F16: { bytes: 2, decode: (buffer) => new Float32Array(new Uint16Array(buffer)).map(fromHalfPrecision) },
  BF16: {
    bytes: 2,
    decode: (buffer) => new Float32Array(new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer),
  },
};

export async function withSafetensors<Result>(
  path: string,
  use: (tensors: Safetensors) => Promise<Result>,
): Promise<Result> {
  const file = await open(path);
  try {
    return await use(await readHeader(file, basename(path)));
  } finally {
    await file.close();
  }
}

async function readHeader(file: FileHandle, fileName: string): Promise<Safetensors> {
  const { size } = await file.stat();
  async function readBytes(position: number, length: number): Promise<ArrayBuffer> {
    if (position + length > size) {
      throw new GristmillError('corrupt', `${fileName} is cut short, or is only a Git LFS pointer`);
    }
    return (await file.read(new Uint8Array(length), 0, length, position)).buffer.buffer;
  }
  const headerLength = Number(new DataView(await readBytes(0, 8)).getBigUint64(0, true));
  const header: Header = JSON.parse(new TextDecoder().decode(await readBytes(8, headerLength)));

  function entryOf(name: string): Header[string] {
    if (!header[name]) throw new GristmillError('corrupt', `${fileName} has no tensor ${name}`);
    return header[name];
  }

  return {
    has: (name) => name in header,
    shapeOf: (name) => entryOf(name).shape,
    async read(name, firstRow = 0, rowCount = Number.POSITIVE_INFINITY) {
      const { dtype, shape, data_offsets } = entryOf(name);
      const format = FORMATS[dtype];
      if (!format) throw new GristmillError('unsupported', `the tensor ${name} has the type ${dtype}`);
      const rowBytes = shape.slice(1).reduce((product, length) => product * length, format.bytes);
      const position = 8 + headerLength + data_offsets[0] + firstRow * rowBytes;
      return format.decode(await readBytes(position, Math.min(rowCount, shape[0] - firstRow) * rowBytes));
    },
  };
}

function fromHalfPrecision(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
