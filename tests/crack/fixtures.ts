// Small documents, made here so that each test shows what its input holds.
import CFB from 'cfb';
import { strToU8, zipSync } from 'fflate';
import { PDFDocument, type PDFFont, type PDFPage, StandardFonts } from 'pdf-lib';
import { crack } from '../../src/crack/crack.js';
import type { ImageMode } from '../../src/crack/cracker.js';
import { renderScan } from '../../src/crack/formats/pdf/page-images.js';
import { allocate, heap, pdfium, release } from '../../src/crack/formats/pdf/pdfium.js';
import { encodeRgb } from '../../src/crack/images/png.js';
import type { CrackedDocument } from '../../src/definitions/document.js';

type Content = string | Uint8Array;

function bytesOf(content: Content): Uint8Array {
  return typeof content === 'string' ? strToU8(content) : content;
}

export function cracked(name: string, content: Content, images: ImageMode = 'none'): Promise<CrackedDocument> {
  return crack({ name, bytes: bytesOf(content), images });
}

export async function textOf(name: string, content: Content): Promise<string> {
  return (await cracked(name, content)).content;
}

/** Each page's number and trimmed text. */
export function pagesOf({ content, pages }: CrackedDocument): [number, string][] {
  return pages.map(({ number, offset }, index) => [number, content.slice(offset, pages[index + 1]?.offset).trim()]);
}

/** Each heading's level, and the line found at its offset. */
export function outlineOf({ content, headings }: CrackedDocument): [number, string][] {
  return headings.map(({ level, offset }) => [level, content.slice(offset).split('\n', 1)[0]]);
}

export function zip(files: Record<string, Content>): Uint8Array {
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, bytesOf(content)])));
}

export function compound(streams: Record<string, Uint8Array>): Uint8Array {
  const container = CFB.utils.cfb_new();
  for (const [name, content] of Object.entries(streams)) CFB.utils.cfb_add(container, name, content);
  return CFB.write(container, { type: 'buffer' });
}

const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** Each target is `[type, path]`; their ids are r1, r2 and so on. */
export function relationships(...targets: [string, string][]): string {
  const entries = targets.map(
    ([type, path], index) => `<Relationship Id="r${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${entries.join('')}</Relationships>`;
}

export const WORD_NAMESPACES = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="${RELATIONSHIPS}"
  xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
  xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"
  xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture"`;

export function docx(body: string, parts: Record<string, Content> = {}): Uint8Array {
  return zip({
    '_rels/.rels': relationships(['officeDocument', 'word/document.xml']),
    'word/document.xml': `<w:document ${WORD_NAMESPACES}><w:body>${body}</w:body></w:document>`,
    ...parts,
  });
}

export function wordParagraph(text: string, properties: string = ''): string {
  return `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
}

export interface PdfTools {
  document: PDFDocument;
  font: PDFFont;
  /** Adds a page with lines from the top. A number sets the font size, and an empty string leaves a gap. */
  page(...lines: (string | number)[]): PDFPage;
}

export async function pdf(draw: (tools: PdfTools) => unknown): Promise<Uint8Array> {
  const document = await PDFDocument.create();
  const font = await document.embedFont(StandardFonts.Helvetica);
  function page(...lines: (string | number)[]): PDFPage {
    const added = document.addPage([500, 300]);
    let [size, y] = [11, 280];
    for (const line of lines) {
      if (typeof line === 'number') {
        size = line;
        continue;
      }
      y -= size * 1.3;
      if (line) added.drawText(line, { x: 30, y, size, font });
    }
    return added;
  }
  await draw({ document, font, page });
  return document.save();
}

/** A PNG of the first page, as a scanner would make it. */
export function photocopy(bytes: Uint8Array): Uint8Array {
  const pointer = allocate(bytes.length);
  heap.HEAPU8.set(bytes, pointer);
  const document = pdfium.FPDF_LoadMemDocument(pointer, bytes.length, '');
  const page = pdfium.FPDF_LoadPage(document, 0);
  const { data } = renderScan(page, true);
  pdfium.FPDF_ClosePage(page);
  pdfium.FPDF_CloseDocument(document);
  release(pointer);
  return new Uint8Array(data);
}

/** Blotches of colour, like foliage. */
export function photograph(width: number = 40, height: number = 30): Uint8Array {
  const { data } = encodeRgb(width, height, (y, row) => {
    for (let at = 0; at < row.length; at++) {
      const x = Math.floor(at / 3);
      row[at] =
        128 +
        60 * Math.sin(x / 5 + 3 * Math.sin(y / 11 + (at % 3))) +
        60 * Math.sin(y / 4 + 4 * Math.cos((x * y) / 4000));
    }
  });
  return new Uint8Array(data);
}
