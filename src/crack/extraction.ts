// What indexers and skills ask of a parser beyond what `ingest` does, and what they get.
import type { CrackedDocument, DocumentImage } from '../definitions/document.js';

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** From the top left corner of the page as it is shown. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface ExtractionOptions {
  /** With the image mode `all`, each image becomes an upright JPEG no larger than this. */
  fit?: Size;
  /** With the image mode `all`, a PDF gives its pages in place of the pictures on them. */
  rendersPages?: boolean;
  /** Fills `paragraphs`. */
  locatesText?: boolean;
  /** CSV, JSON and Markdown stay as they are written. */
  isVerbatim?: boolean;
  /** Of the file itself, if it is text. Default: detected. */
  encoding?: string;
}

export const DEFAULT_FIT: Size = { width: 2000, height: 2000 };

export interface ExtractedImage extends DocumentImage {
  /** In inches. Set only for an image from a PDF. */
  box?: Box;
  /** Set once it is normalized. `rotation` is counter-clockwise, in degrees. */
  original?: Size & { rotation: number };
}

export interface LocatedLine {
  text: string;
  box: Box;
}

export interface Extraction extends CrackedDocument {
  images: ExtractedImage[];
  /** Those of PDF pages, with boxes in inches. */
  paragraphs?: { offset: number; length: number; lines: LocatedLine[] }[];
}

export function boxAround(points: readonly Point[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

/** Clockwise from the top left. */
export function cornersOf({ left, top, right, bottom }: Box): Point[] {
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
}
