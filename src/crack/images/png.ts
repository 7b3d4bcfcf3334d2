// Just enough of a PNG writer for raw pixels. No library in reach writes one bit per pixel, which scans need.
import { crc32, deflateSync } from 'node:zlib';
import type { EncodedImage } from '../builder.js';

/** One byte per pixel; `stride` is the bytes from one row to the next. */
export interface GrayPixels {
  pixels: Uint8Array;
  width: number;
  height: number;
  stride: number;
}

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const COLOR_TYPE = { gray: 0, rgb: 2 };
/** Shades help OCR with small print. Above this size they are paper grain, and a long scan would not fit in memory. */
const LARGEST_SHADED_PAGE_BYTES = 150_000;

/** A page for OCR: in 16 shades if that is small, otherwise in black and white. */
export function encodePage(page: GrayPixels): EncodedImage {
  const shaded = encodeGray(page, 4, (shade) => shade >> 4);
  if (shaded.data.length <= LARGEST_SHADED_PAGE_BYTES) return shaded;
  const threshold = otsuThreshold(page);
  return encodeGray(page, 1, (shade) => (shade > threshold ? 1 : 0));
}

/** `writeRow` fills three bytes a pixel. */
export function encodeRgb(width: number, height: number, writeRow: (y: number, row: Uint8Array) => void): EncodedImage {
  return encode(width, height, 8, COLOR_TYPE.rgb, width * 3, writeRow);
}

function encodeGray(
  { pixels, width, height, stride }: GrayPixels,
  bits: 1 | 4,
  level: (shade: number) => number,
): EncodedImage {
  const levels = Uint8Array.from({ length: 256 }, (_, shade) => level(shade));
  return encode(width, height, bits, COLOR_TYPE.gray, Math.ceil((width * bits) / 8), (y, row) => {
    const start = y * stride;
    for (let x = 0, bit = 0; x < width; x++, bit += bits)
      row[bit >> 3] |= levels[pixels[start + x]] << (8 - bits - (bit & 7));
  });
}

/** The shade that best separates ink from paper. */
function otsuThreshold({ pixels }: GrayPixels): number {
  const histogram = new Float64Array(256);
  for (let index = 0; index < pixels.length; index += 3) histogram[pixels[index]]++;
  const count = histogram.reduce((sum, frequency) => sum + frequency, 0);
  const total = histogram.reduce((sum, frequency, shade) => sum + frequency * shade, 0);
  let [darkCount, darkTotal, bestSpread, best] = [0, 0, 0, 127];
  for (let shade = 0; shade < 255; shade++) {
    darkCount += histogram[shade];
    darkTotal += histogram[shade] * shade;
    const lightCount = count - darkCount;
    const spread = darkCount * lightCount * (darkTotal / darkCount - (total - darkTotal) / lightCount) ** 2;
    if (spread > bestSpread) [bestSpread, best] = [spread, shade];
  }
  return best;
}

function encode(
  width: number,
  height: number,
  bits: number,
  colorType: number,
  rowBytes: number,
  writeRow: (y: number, row: Uint8Array) => void,
): EncodedImage {
  // Each row starts with its filter type, which stays 0.
  const rows = new Uint8Array((rowBytes + 1) * height);
  for (let y = 0; y < height; y++) writeRow(y, rows.subarray(y * (rowBytes + 1) + 1, (y + 1) * (rowBytes + 1)));
  const header = Buffer.concat([uint32(width), uint32(height), Buffer.from([bits, colorType, 0, 0, 0])]);
  const chunks = [
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(rows, { level: 4 })),
    chunk('IEND', Buffer.alloc(0)),
  ];
  return { data: Buffer.concat([SIGNATURE, ...chunks]), width, height };
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
