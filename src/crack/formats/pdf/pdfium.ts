// PDFium as WebAssembly, and the chores of calling C.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';

const wasmBinary = readFileSync(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'));

export const pdfium: WrappedPdfiumModule = await init({ wasmBinary: wasmBinary as unknown as ArrayBuffer });
pdfium.PDFiumExt_Init();

/** Growing the memory replaces these, so never keep one across a call. */
export const heap = pdfium.pdfium as unknown as {
  HEAPU8: Uint8Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
  HEAPU32: Uint32Array;
};

/** The same functions without the wrapper, which costs more than a call about one character. They take only numbers. */
export const direct = pdfium.pdfium.wasmExports as unknown as Record<
  keyof WrappedPdfiumModule,
  (...numbers: number[]) => number
>;

/** Room for a call's out-parameters. */
export const scratch: number = pdfium.pdfium.wasmExports.malloc(64);

export function scratchFloat(index: number): number {
  return heap.HEAPF32[(scratch >>> 2) + index];
}

export function scratchDouble(index: number): number {
  return heap.HEAPF64[(scratch >>> 3) + index];
}

export function allocate(size: number): number {
  const pointer = pdfium.pdfium.wasmExports.malloc(size);
  if (!pointer) throw new Error('PDFium is out of memory');
  return pointer >>> 0;
}

export function release(pointer: number): void {
  pdfium.pdfium.wasmExports.free(pointer);
}

/** A copy of what `fill` writes into `size` bytes. */
export function filledBy(size: number, fill: (pointer: number) => unknown): Buffer {
  const pointer = allocate(size || 1);
  try {
    fill(pointer);
    return Buffer.from(heap.HEAPU8.subarray(pointer, pointer + size));
  } finally {
    release(pointer);
  }
}

/** For the many functions that return the size they need, and fill a buffer if it is large enough. */
export function bytesFrom(call: (pointer: number, size: number) => number): Buffer {
  const size = call(0, 0);
  return filledBy(size, (pointer) => call(pointer, size));
}

export function stringFrom(call: (pointer: number, size: number) => number): string {
  return bytesFrom(call).toString('utf16le').replace(/\0$/, '');
}
