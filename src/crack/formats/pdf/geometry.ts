// From a PDF's coordinates to those of the page as it is shown.
import { type Box, boxAround, cornersOf, type Point } from '../../extraction.js';
import { heap, pdfium, scratch, scratchFloat } from './pdfium.js';

export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
export const POINTS_PER_INCH: number = 72;

export function matrixOf(object: number): Matrix {
  pdfium.FPDFPageObj_GetMatrix(object, scratch);
  return [scratchFloat(0), scratchFloat(1), scratchFloat(2), scratchFloat(3), scratchFloat(4), scratchFloat(5)];
}

/** `first`, then `second`. */
export function combined(first: Matrix, second: Matrix): Matrix {
  const [a, b, c, d, e, f] = first;
  const [p, q, r, s] = second;
  const { x, y } = applied(second, { x: e, y: f });
  return [a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, x, y];
}

function applied([a, b, c, d, e, f]: Matrix, { x, y }: Point): Point {
  return { x: a * x + c * y + e, y: b * x + d * y + f };
}

export function transformed(box: Box, matrix: Matrix): Box {
  return boxAround(cornersOf(box).map((corner) => applied(matrix, corner)));
}

/** In inches. */
export function pageBox(page: number): Box {
  const [right, bottom] = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)];
  return { left: 0, top: 0, right: right / POINTS_PER_INCH, bottom: bottom / POINTS_PER_INCH };
}

/** To inches from the top left, allowing for the page's rotation and crop. PDFium tells it only by whole pixels. */
export function displayMatrix(page: number): Matrix {
  const [dotsPerInch, step] = [72_000, 1000];
  const { right, bottom } = pageBox(page);
  const [width, height] = [Math.round(right * dotsPerInch), Math.round(bottom * dotsPerInch)];
  function shown(x: number, y: number): Point {
    pdfium.FPDF_PageToDevice(page, 0, 0, width, height, 0, x, y, scratch, scratch + 4);
    const [across, down] = new Int32Array(heap.HEAPU8.buffer, scratch, 2);
    return { x: across / dotsPerInch, y: down / dotsPerInch };
  }
  const [origin, alongX, alongY] = [shown(0, 0), shown(step, 0), shown(0, step)];
  const slope = (to: Point, axis: keyof Point): number => (to[axis] - origin[axis]) / step;
  return [slope(alongX, 'x'), slope(alongX, 'y'), slope(alongY, 'x'), slope(alongY, 'y'), origin.x, origin.y];
}
