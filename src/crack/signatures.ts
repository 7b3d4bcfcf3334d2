export type Signature = 'pdf' | 'rtf' | 'zip' | 'compound' | 'png' | 'jpeg' | 'gif' | 'webp' | 'bmp' | 'tiff';

// Patterns over the first bytes in hexadecimal.
const SIGNATURES: [Signature, RegExp][] = [
  ['pdf', /^255044462d/],
  ['rtf', /^(efbbbf)?(0d|0a|20)*7b5c727466/],
  ['zip', /^504b(0304|0506)/],
  ['compound', /^d0cf11e0a1b11ae1/],
  ['png', /^89504e470d0a1a0a/],
  ['jpeg', /^ffd8ff/],
  ['gif', /^474946383[79]61/],
  ['webp', /^52494646.{8}57454250/],
  ['bmp', /^424d.{26}000000/],
  ['tiff', /^(49492a00|4d4d002a)/],
];

/** A `Buffer` over the same memory. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function signatureOf(bytes: Uint8Array): Signature | undefined {
  const head = asBuffer(bytes).toString('hex', 0, 24);
  return SIGNATURES.find(([, pattern]) => pattern.test(head))?.[0];
}
