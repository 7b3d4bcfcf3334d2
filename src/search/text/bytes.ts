/** A growing buffer of variable-length integers: 7 bits a byte, low bits first, up to 2^32 - 1. */
export class ByteWriter {
  length = 0;
  private bytes = new Uint8Array(1024);

  writeNumber(value: number): void {
    this.reserve(5);
    let rest = value;
    while (rest > 0x7f) {
      this.bytes[this.length++] = rest | 0x80;
      rest >>>= 7;
    }
    this.bytes[this.length++] = rest;
  }

  writeBytes(source: Uint8Array, start: number = 0, end: number = source.length): void {
    this.reserve(end - start);
    if (end - start > 64) {
      this.bytes.set(source.subarray(start, end), this.length);
      this.length += end - start;
    } else {
      for (let at = start; at < end; at++) this.bytes[this.length++] = source[at];
    }
  }

  /** Returns what was written, and starts again. */
  take(): Uint8Array {
    const taken = this.bytes.slice(0, this.length);
    this.length = 0;
    return taken;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const grown = new Uint8Array((this.length + count) * 2);
    grown.set(this.bytes);
    this.bytes = grown;
  }
}

export class ByteReader {
  constructor(
    readonly bytes: Uint8Array,
    public at: number = 0,
  ) {}

  readNumber(): number {
    let byte = this.bytes[this.at++];
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = this.bytes[this.at++];
      value |= (byte & 0x7f) << shift;
    }
    return value >>> 0;
  }

  skipNumbers(count: number): void {
    for (let left = count; left > 0; ) if (this.bytes[this.at++] <= 0x7f) left--;
  }
}

export function encodeNumbers(numbers: Iterable<number>): Uint8Array {
  const writer = new ByteWriter();
  for (const value of numbers) writer.writeNumber(value);
  return writer.take();
}

export function decodeNumbers(reader: ByteReader, count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let index = 0; index < count; index++) numbers[index] = reader.readNumber();
  return numbers;
}

export function decodeText(bytes: Uint8Array, start: number = 0, end: number = bytes.length): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString();
}
