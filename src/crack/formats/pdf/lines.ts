import { type Box, boxAround, type Point } from '../../extraction.js';
import { displayMatrix, transformed } from './geometry.js';
import { bytesFrom, direct, filledBy, pdfium, scratch, scratchDouble, scratchFloat } from './pdfium.js';
import { inLogicalOrder, RIGHT_TO_LEFT } from './right-to-left.js';

/** Positions are in points, along and across the direction of writing, so that turned text needs no special case. */
export interface Line {
  text: string;
  left: number;
  right: number;
  /** The baseline; it falls from one line to the next. */
  y: number;
  size: number;
  /** A hyphen, not in `text`, ended the line. */
  isHyphenated: boolean;
  /** Known only for lines that could be headings. */
  isBold: boolean;
  /** Not level with the page, as a stamp in the margin is. */
  isTurned: boolean;
  /** In inches, if it was asked for. */
  box?: Box;
}

/** PDFium puts U+FFFE or U+0002 for a hyphen that ends a line, and leaves out the line break. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: see above
const LINE = /([^\r\n\x02\ufffe]+)([\x02\ufffe]?)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: what a font without a Unicode map yields
const MEANINGLESS = /[\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]/g;
/** Ligatures, and Arabic letters in their positional shapes. */
const PRESENTATION_FORMS = /[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]+/g;
const HEADING_SHAPE = /^[\p{Lu}\d].{2,90}(?<![.,;])$/u;
const BOLD_FONT = /bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx/i;

/** `isGarbled`: the fonts do not say which letters their glyphs are, so only OCR can read the page. */
export function linesOf(page: number, withBoxes: boolean): { lines: Line[]; isGarbled: boolean } {
  const textPage = pdfium.FPDFText_LoadPage(page);
  try {
    const text = textOf(textPage);
    if ((text.match(MEANINGLESS)?.length ?? 0) > Math.max(20, text.length / 4)) return { lines: [], isGarbled: true };
    const lines: Line[] = [];
    const display = withBoxes ? displayMatrix(page) : undefined;
    for (const { 1: raw, 2: hyphen, index } of text.matchAll(LINE)) {
      const trimmed = raw.trim();
      if (!trimmed) continue;
      const start = index + raw.length - raw.trimStart().length;
      lines.push({
        text: legible(
          RIGHT_TO_LEFT.test(trimmed) ? inLogicalOrder(trimmed, (at) => glyphAt(textPage, start + at).x) : trimmed,
        ),
        isBold: HEADING_SHAPE.test(trimmed) && isBold(textPage, start) && isBold(textPage, start + trimmed.length - 1),
        isHyphenated: hyphen !== '',
        ...geometryOf(textPage, start, start + trimmed.length - 1),
      });
      const box = display && boxOf(textPage, start, start + trimmed.length - 1);
      if (box) lines[lines.length - 1].box = transformed(box, display);
    }
    return { lines, isGarbled: false };
  } finally {
    pdfium.FPDFText_ClosePage(textPage);
  }
}

function boxOf(textPage: number, ...ends: [first: number, last: number]): Box | undefined {
  const [first, last] = ends.map((textIndex) => direct.FPDFText_GetCharIndexFromTextIndex(textPage, textIndex));
  const corners: Point[] = [];
  for (let index = 0, count = direct.FPDFText_CountRects(textPage, first, last - first + 1); index < count; index++) {
    direct.FPDFText_GetRect(textPage, index, scratch, scratch + 8, scratch + 16, scratch + 24);
    corners.push({ x: scratchDouble(0), y: scratchDouble(1) }, { x: scratchDouble(2), y: scratchDouble(3) });
  }
  return corners.length > 0 ? boxAround(corners) : undefined;
}

function legible(text: string): string {
  // Symbol fonts put their bullets in the private use area.
  return text.replace(PRESENTATION_FORMS, (forms) => forms.normalize('NFKC')).replace(/^[\ue000-\uf8ff](?= )/, '•');
}

function isBold(textPage: number, textIndex: number): boolean {
  const index = pdfium.FPDFText_GetCharIndexFromTextIndex(textPage, textIndex);
  return BOLD_FONT.test(
    bytesFrom((pointer, size) => pdfium.FPDFText_GetFontInfo(textPage, index, pointer, size, 0)).toString(),
  );
}

function textOf(textPage: number): string {
  const count = Math.max(0, pdfium.FPDFText_CountChars(textPage));
  let length = 0;
  const bytes = filledBy((count + 1) * 4, (pointer) => {
    length = pdfium.FPDFText_GetText(textPage, 0, count, pointer) - 1;
  });
  return bytes.toString('utf16le', 0, Math.max(0, length) * 2);
}

/** From three characters, since asking for every one would cost more than extracting the text. */
function geometryOf(textPage: number, first: number, last: number): Omit<Line, 'text' | 'isHyphenated' | 'isBold'> {
  const glyphs = [first, (first + last) >> 1, last].map((index) => glyphAt(textPage, index));
  const [start, , end] = glyphs;
  // The middle one of three sizes discounts a drop cap or a footnote mark.
  const { size, y, isTurned } = glyphs.toSorted((a, b) => a.size - b.size)[1];
  return { left: Math.min(start.x, end.x), right: Math.max(start.x, end.x) + size / 2, y, size, isTurned };
}

function glyphAt(textPage: number, textIndex: number): { x: number; y: number; size: number; isTurned: boolean } {
  let index = direct.FPDFText_GetCharIndexFromTextIndex(textPage, textIndex);
  // A space that PDFium supplied has no font.
  if (index > 0 && direct.FPDFText_IsGenerated(textPage, index)) index--;
  direct.FPDFText_GetMatrix(textPage, index, scratch);
  const [a, b, c, d] = [scratchFloat(0), scratchFloat(1), scratchFloat(2), scratchFloat(3)];
  const scale = Math.hypot(a, b) || 1;
  const size = Math.abs((direct.FPDFText_GetFontSize(textPage, index) * (a * d - b * c)) / scale);
  direct.FPDFText_GetCharOrigin(textPage, index, scratch, scratch + 8);
  const [x, y] = [scratchDouble(0), scratchDouble(1)];
  return {
    x: (x * a + y * b) / scale,
    y: (y * a - x * b) / scale,
    size: Math.round(size * 2) / 2,
    isTurned: Math.abs(b) > scale / 10,
  };
}
