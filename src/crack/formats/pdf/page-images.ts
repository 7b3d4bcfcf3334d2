import type { EncodedImage } from '../../builder.js';
import type { Size } from '../../extraction.js';
import { encodePage } from '../../images/png.js';
import { combined, IDENTITY, type Matrix, matrixOf, POINTS_PER_INCH } from './geometry.js';
import { heap, pdfium } from './pdfium.js';

export const OBJECT = { text: 1, path: 2, image: 3, form: 5 } as const;
export const BITMAP = { gray: 1, bgra: 4 } as const;
const INVISIBLE_TEXT = 3;
const WHITE = 0xffffffff;

/** A page number, a Bates number, a fax header or a scanner's watermark is no longer than this. */
const LONGEST_STAMP = 120;
/** The share of the page that images must cover, with a stamp and with no text at all. */
const COVERAGE = { stamped: 0.5, bare: 0.01 };
/** Text turned into outlines has many path segments; rules and borders have few. */
const FEWEST_OUTLINE_SEGMENTS = 300;
export const DOTS_PER_INCH: number = 300;
const MOST_RENDERED_PIXELS = 12_000_000;

interface PageObject {
  handle: number;
  type: number;
  /** Of the forms around it. */
  outer: Matrix;
}

export function* objectsOf(page: number): Iterable<PageObject> {
  for (let index = 0, count = pdfium.FPDFPage_CountObjects(page); index < count; index++) {
    yield* flattened(pdfium.FPDFPage_GetObject(page, index), IDENTITY);
  }
}

function* flattened(handle: number, outer: Matrix): Iterable<PageObject> {
  const type = pdfium.FPDFPageObj_GetType(handle);
  if (type !== OBJECT.form) {
    yield { handle, type, outer };
    return;
  }
  const inner = combined(matrixOf(handle), outer);
  for (let index = 0, count = pdfium.FPDFFormObj_CountObjects(handle); index < count; index++) {
    yield* flattened(pdfium.FPDFFormObj_GetObject(handle, index), inner);
  }
}

/** An image is a unit square. */
function areaOf(image: number, outer: Matrix): number {
  const [a, b, c, d] = combined(matrixOf(image), outer);
  return Math.abs(a * d - b * c);
}

/** Whether a page with so many characters of text shows more of it as pixels or outlines. */
export function isScan(page: number, characters: number): boolean {
  if (characters > LONGEST_STAMP) return false;
  let [imageArea, segments] = [0, 0];
  for (const { handle, type, outer } of objectsOf(page)) {
    if (type === OBJECT.image) imageArea += areaOf(handle, outer);
    if (type === OBJECT.path) segments += pdfium.FPDFPath_CountSegments(handle);
    // Invisible text is the work of an earlier OCR.
    if (type === OBJECT.text && characters > 0 && pdfium.FPDFTextObj_GetTextRenderMode(handle) === INVISIBLE_TEXT)
      return false;
  }
  const coverage = imageArea / (pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page));
  if (characters > 0) return coverage >= COVERAGE.stamped;
  return coverage >= COVERAGE.bare || segments >= FEWEST_OUTLINE_SEGMENTS;
}

/** Without `withText`, text that was extracted already is left out, so that OCR does not repeat it. */
export function renderScan(page: number, withText: boolean): EncodedImage {
  for (const { handle, type } of objectsOf(page)) {
    if (type === OBJECT.text && !withText) pdfium.FPDFPageObj_SetIsActive(handle, false);
  }
  const points = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)];
  const scale = Math.min(DOTS_PER_INCH / POINTS_PER_INCH, Math.sqrt(MOST_RENDERED_PIXELS / (points[0] * points[1])));
  const [width, height] = points.map((length) => Math.max(1, Math.round(length * scale)));
  return withRendering(page, { width, height }, BITMAP.gray, (bitmap) => encodePage(pixelsOf(bitmap)));
}

/** The bitmap lasts only until `use` returns. */
export function withRendering<Result>(
  page: number,
  { width, height }: Size,
  format: number,
  use: (bitmap: number) => Result,
): Result {
  const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, format, 0, 0);
  try {
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0);
    return use(bitmap);
  } finally {
    pdfium.FPDFBitmap_Destroy(bitmap);
  }
}

export function pixelsOf(bitmap: number): { pixels: Uint8Array; width: number; height: number; stride: number } {
  const [width, height] = [pdfium.FPDFBitmap_GetWidth(bitmap), pdfium.FPDFBitmap_GetHeight(bitmap)];
  const [start, stride] = [pdfium.FPDFBitmap_GetBuffer(bitmap) >>> 0, pdfium.FPDFBitmap_GetStride(bitmap)];
  return { pixels: heap.HEAPU8.subarray(start, start + stride * height), width, height, stride };
}
