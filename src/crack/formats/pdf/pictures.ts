// The normalized images of a PDF. Each is encoded as it is drawn, since a book's raw pixels would not fit in memory.
import { messageOf } from '../../../definitions/errors.js';
import type { EncodedImage } from '../../builder.js';
import type { Size } from '../../extraction.js';
import { encodeJpeg, imageOf, shrunkToFit } from '../../images/pixels.js';
import { checkPixels } from '../../limits.js';
import { combined, displayMatrix, type Matrix, matrixOf, pageBox, transformed } from './geometry.js';
import { BITMAP, DOTS_PER_INCH, OBJECT, objectsOf, pixelsOf, withRendering } from './page-images.js';
import { heap, pdfium, scratch } from './pdfium.js';

const UNIT_SQUARE = { left: 0, top: 0, right: 1, bottom: 1 };

export interface PictureRequest {
  document: number;
  page: number;
  fit: Size;
  most: number;
  warn(message: string): void;
  reportProgress(): void;
}

export async function renderPage(page: number, fit: Size): Promise<EncodedImage> {
  const box = pageBox(page);
  const full = { width: Math.ceil(box.right * DOTS_PER_INCH), height: Math.ceil(box.bottom * DOTS_PER_INCH) };
  const size = shrunkToFit(full, fit);
  const data = await withRendering(page, size, BITMAP.bgra, (bitmap) => jpegOf(bitmap, size));
  return { data, ...size, box, original: { ...size, rotation: 0 } };
}

export async function picturesOf(request: PictureRequest): Promise<EncodedImage[]> {
  const pictures: EncodedImage[] = [];
  const display = displayMatrix(request.page);
  for (const { handle, type, outer } of objectsOf(request.page)) {
    if (type !== OBJECT.image || pictures.length >= request.most) continue;
    try {
      pictures.push(await pictureOf(handle, combined(combined(matrixOf(handle), outer), display), request));
    } catch (error) {
      request.warn(`a picture could not be read: ${messageOf(error)}`);
    }
    request.reportProgress();
  }
  return pictures;
}

/** Drawn, not copied, so that its mask and colours apply, and it stands as it does on the page. */
async function pictureOf(image: number, shown: Matrix, { document, page, fit }: PictureRequest): Promise<EncodedImage> {
  pdfium.FPDFImageObj_GetImagePixelSize(image, scratch, scratch + 4);
  const [width, height] = heap.HEAPU32.subarray(scratch >>> 2);
  checkPixels(width, height);
  const [a, b, c, d] = shown;
  const isSideways = Math.abs(b) > Math.abs(a);
  const size = shrunkToFit(isSideways ? { width: height, height: width } : { width, height }, fit);
  const signed = (length: number, direction: number): number => (direction < 0 ? -length : length);
  if (isSideways) pdfium.FPDFImageObj_SetMatrix(image, 0, signed(size.height, -b), signed(size.width, c), 0, 0, 0);
  else pdfium.FPDFImageObj_SetMatrix(image, signed(size.width, a), 0, 0, signed(size.height, -d), 0, 0);
  const rotation = isSideways ? (b < 0 ? 90 : 270) : a < 0 ? 180 : 0;
  const bitmap = width * height > 0 && pdfium.FPDFImageObj_GetRenderedBitmap(document, page, image);
  if (!bitmap) throw new Error('its data is corrupt');
  try {
    const data = await jpegOf(bitmap, size);
    return { data, ...size, box: transformed(UNIT_SQUARE, shown), original: { width, height, rotation } };
  } finally {
    pdfium.FPDFBitmap_Destroy(bitmap);
  }
}

/** It has copied the bitmap by the time it returns. */
function jpegOf(bitmap: number, size: Size): Promise<Uint8Array> {
  const { pixels, width, height } = pixelsOf(bitmap);
  const rgba = new Uint8ClampedArray(pixels);
  for (let at = 0; at < rgba.length; at += 4) {
    rgba[at] = pixels[at + 2];
    rgba[at + 2] = pixels[at];
  }
  return encodeJpeg(imageOf(rgba, { width, height }), size);
}
