// A document as a list of stretches of text, each with its page and, where the format has them, its lines' places.
import { type Box, boxAround, type ExtractedImage, type Extraction, type LocatedLine } from '../../crack/extraction.js';
import type { OcrLine } from '../../crack/ocr/protocol.js';
import { joinLines } from '../../crack/ocr/words.js';

export interface Block {
  text: string;
  /** From 1; 0 where there are no pages. */
  pageNumber: number;
  /** Set for a heading. */
  level?: number;
  /** Each runs to the next one's offset in `text`. */
  lines: { offset: number; box: Box }[];
}

/** What starts at one offset of the content. */
interface Mark {
  pageNumber?: number;
  level?: number;
  lines?: LocatedLine[];
  scanned?: Block[];
}

/** `scans` has the lines that OCR found in each of the document's images. */
export function blocksOf(document: Extraction, scans: readonly OcrLine[][]): Block[] {
  const { content, pages, headings, paragraphs = [], images, metadata } = document;
  const marks = new Map<number, Mark>([[0, {}]]);
  const markAt = (offset: number): Mark => marks.get(offset) ?? (marks.set(offset, {}).get(offset) as Mark);
  for (const { offset, number } of pages) markAt(offset).pageNumber = number;
  for (const { offset, level, text } of headings) {
    markAt(offset).level = level;
    markAt(offset + text.length);
  }
  for (const { offset, length, lines } of paragraphs) {
    markAt(offset).lines = lines;
    markAt(offset + length);
  }
  const isImageFile = String(metadata.content_type).startsWith('image/');
  for (const [index, image] of images.entries()) {
    const mark = markAt(image.contentOffset);
    mark.scanned = [...(mark.scanned ?? []), ...scannedBlocks(scans[index], image, isImageFile)];
  }

  const offsets = [...marks.keys()].sort((a, b) => a - b);
  let pageNumber = 0;
  return offsets.flatMap((offset, index) => {
    const { level, lines = [], scanned = [], ...mark } = markAt(offset);
    pageNumber = mark.pageNumber ?? pageNumber;
    const text = content
      .slice(offset, offsets[index + 1])
      .trimEnd()
      .replace(/^\n+/, '');
    return text ? [...scanned, { text, pageNumber, level, lines: offsetsOf(lines, text) }] : scanned;
  });
}

/** Places are in inches on a PDF's page and in pixels in an image file. A picture in another format has none. */
function scannedBlocks(lines: readonly OcrLine[], image: ExtractedImage, isImageFile: boolean): Block[] {
  const scale = image.box ? image.box.right / image.width : 1;
  const paragraphs = new Map<string, OcrLine[]>();
  for (const line of lines) paragraphs.set(line.paragraph, [...(paragraphs.get(line.paragraph) ?? []), line]);
  return [...paragraphs.values()].map((paragraph) => {
    const text = joinLines(paragraph);
    const located = paragraph.map((line) => ({
      text: line.text,
      box: boxAround(line.corners.map(({ x, y }) => ({ x: x * scale, y: y * scale }))),
    }));
    return { text, pageNumber: image.pageNumber, lines: image.box || isImageFile ? offsetsOf(located, text) : [] };
  });
}

/** Joining lines adds or drops a character here and there, so each is looked for near the end of the one before. */
function offsetsOf(lines: readonly LocatedLine[], text: string): Block['lines'] {
  const slack = 8;
  let expected = 0;
  return lines.map((line) => {
    const opening = line.text.slice(0, 2 * slack);
    const from = Math.max(0, expected - 1);
    const found = text.slice(from, expected + slack + opening.length).indexOf(opening);
    const offset = found < 0 ? expected : from + found;
    expected = offset + line.text.length;
    return { offset, box: line.box };
  });
}
