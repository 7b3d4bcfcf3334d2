import { messageOf } from '../../../definitions/errors.js';
import type { EncodedImage } from '../../builder.js';
import { encodePage, encodeRgb } from '../../images/png.js';
import { checkPixels } from '../../limits.js';
import { bytesFrom, heap, pdfium, scratch, scratchFloat } from './pdfium.js';

const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
const GRAY_BITMAP = 1;
const BYTES_PER_PIXEL: Record<number, number> = { 1: 1, 2: 3, 3: 4, 4: 4 };
const INVISIBLE_TEXT = 3;
const WHITE = 0xffffffff;

/** A page number, a Bates number, a fax header or a scanner's watermark is no longer than this. */
const LONGEST_STAMP = 120;
/** The share of the page that images must cover, with a stamp and with no text at all. */
const COVERAGE = { stamped: 0.5, bare: 0.01 };
/** Text turned into outlines has many path segments; rules and borders have few. */
const FEWEST_OUTLINE_SEGMENTS = 300;
const DOTS_PER_INCH = 300;
const MOST_RENDERED_PIXELS = 12_000_000;

interface PageObject {
  handle: number;
  type: number;
  /** By how much the forms around it scale its area. */
  areaScale: number;
}

function* objectsOf(page: number): Iterable<PageObject> {
  for (let index = 0, count = pdfium.FPDFPage_CountObjects(page); index < count; index++) {
    yield* flattened(pdfium.FPDFPage_GetObject(page, index), 1);
  }
}

function* flattened(handle: number, areaScale: number): Iterable<PageObject> {
  const type = pdfium.FPDFPageObj_GetType(handle);
  if (type !== OBJECT.form) {
    yield { handle, type, areaScale };
    return;
  }
  const innerScale = areaScale * determinantOf(handle);
  for (let index = 0, count = pdfium.FPDFFormObj_CountObjects(handle); index < count; index++) {
    yield* flattened(pdfium.FPDFFormObj_GetObject(handle, index), innerScale);
  }
}

/** For an image, which is a unit square, this is its area. */
function determinantOf(handle: number): number {
  pdfium.FPDFPageObj_GetMatrix(handle, scratch);
  return Math.abs(scratchFloat(0) * scratchFloat(3) - scratchFloat(1) * scratchFloat(2));
}

/** Whether a page with so many characters of text shows more of it as pixels or outlines. */
export function isScan(page: number, characters: number): boolean {
  if (characters > LONGEST_STAMP) return false;
  let [imageArea, segments] = [0, 0];
  for (const { handle, type, areaScale } of objectsOf(page)) {
    if (type === OBJECT.image) imageArea += determinantOf(handle) * areaScale;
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
  const scale = Math.min(DOTS_PER_INCH / 72, Math.sqrt(MOST_RENDERED_PIXELS / (points[0] * points[1])));
  const [width, height] = points.map((length) => Math.max(1, Math.round(length * scale)));
  const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, GRAY_BITMAP, 0, 0);
  try {
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0);
    return encodePage(pixelsOf(bitmap));
  } finally {
    pdfium.FPDFBitmap_Destroy(bitmap);
  }
}

export function picturesOf(page: number, warn: (message: string) => void): EncodedImage[] {
  const pictures: EncodedImage[] = [];
  for (const { handle, type } of objectsOf(page)) {
    try {
      if (type === OBJECT.image) pictures.push(pictureOf(handle));
    } catch (error) {
      warn(`a picture could not be read: ${messageOf(error)}`);
    }
  }
  return pictures;
}

function pictureOf(image: number): EncodedImage {
  pdfium.FPDFImageObj_GetImagePixelSize(image, scratch, scratch + 4);
  const [width, height] = heap.HEAPU32.subarray(scratch >>> 2);
  checkPixels(width, height);
  const filter = bytesFrom((pointer, size) => pdfium.FPDFImageObj_GetImageFilter(image, 0, pointer, size));
  if (filter.toString().startsWith('DCTDecode')) {
    return {
      data: bytesFrom((pointer, size) => pdfium.FPDFImageObj_GetImageDataRaw(image, pointer, size)),
      width,
      height,
    };
  }
  const bitmap = pdfium.FPDFImageObj_GetBitmap(image);
  if (!bitmap) throw new Error('its data is corrupt');
  try {
    const { pixels, stride, ...size } = pixelsOf(bitmap);
    const step = BYTES_PER_PIXEL[pdfium.FPDFBitmap_GetFormat(bitmap)];
    // PDFium's order is blue, green, red.
    const offsets = step === 1 ? [0, 0, 0] : [2, 1, 0];
    return encodeRgb(size.width, size.height, (y, row) => {
      for (let at = 0; at < row.length; at++)
        row[at] = pixels[y * stride + Math.floor(at / 3) * step + offsets[at % 3]];
    });
  } finally {
    pdfium.FPDFBitmap_Destroy(bitmap);
  }
}

function pixelsOf(bitmap: number): { pixels: Uint8Array; width: number; height: number; stride: number } {
  const [width, height] = [pdfium.FPDFBitmap_GetWidth(bitmap), pdfium.FPDFBitmap_GetHeight(bitmap)];
  const [start, stride] = [pdfium.FPDFBitmap_GetBuffer(bitmap) >>> 0, pdfium.FPDFBitmap_GetStride(bitmap)];
  return { pixels: heap.HEAPU8.subarray(start, start + stride * height), width, height, stride };
}
