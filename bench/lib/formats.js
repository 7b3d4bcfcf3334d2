// Each writer turns `{title, sections: [{heading, paragraphs}]}` into the bytes or text of one file.

import { strToU8, zipSync } from 'fflate';
import { PDFDocument, StandardFonts } from 'pdf-lib';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const PDF_LINES_PER_PAGE = 50;

function escapeXml(text) {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

/** Renders each block in order; a paragraph has level 0. */
function blocks({ title, sections }, render) {
  const body = sections.flatMap(({ heading, paragraphs }) => [
    render(heading, 2),
    ...paragraphs.map((paragraph) => render(paragraph, 0)),
  ]);
  return [render(title, 1), ...body];
}

function plainText(document) {
  return `${blocks(document, (text) => text.replace(/(.{70,}?) /g, '$1\n')).join('\n\n')}\n`;
}

function markdown(document) {
  return `${blocks(document, (text, level) => `${'#'.repeat(level)} ${text}`.trim()).join('\n\n')}\n`;
}

function html(document) {
  const body = blocks(document, (text, level) => {
    const tag = level ? `h${level}` : 'p';
    return `<${tag}>${escapeXml(text)}</${tag}>`;
  });
  return `<!doctype html>\n<html><head><meta charset="utf-8"></head><body>\n${body.join('\n')}\n</body></html>\n`;
}

function docx(document) {
  const body = blocks(document, (text, level) => {
    const outline = level ? `<w:pPr><w:outlineLvl w:val="${level - 1}"/></w:pPr>` : '';
    return `<w:p>${outline}<w:r><w:t>${escapeXml(text)}</w:t></w:r></w:p>`;
  });
  const parts = {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/word/document.xml"
        ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    '_rels/.rels': `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="rId1"
      Type="${SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
    'word/document.xml': `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main">
      <w:body>${body.join('')}</w:body></w:document>`,
  };
  const entries = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return zipSync(Object.fromEntries(entries), { mtime: '2020-01-01' });
}

async function pdf(document) {
  const file = await PDFDocument.create({ updateMetadata: false });
  const font = await file.embedFont(StandardFonts.Helvetica);
  const encodable = new Set(font.getCharacterSet());
  const text = plainText(document).replace(/[^\n -~]/gu, (letter) =>
    encodable.has(letter.codePointAt(0)) ? letter : '',
  );
  const lines = text.trim().split('\n');
  for (let first = 0; first < lines.length; first += PDF_LINES_PER_PAGE) {
    const page = lines.slice(first, first + PDF_LINES_PER_PAGE).join('\n');
    file.addPage().drawText(page, { font, size: 11, lineHeight: 14, x: 60, y: 780 });
  }
  return file.save({ objectsPerTick: Number.POSITIVE_INFINITY });
}

export const WRITERS = { txt: plainText, md: markdown, html, docx, pdf };
