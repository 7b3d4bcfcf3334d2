import { DocumentBuilder } from '../builder.js';
import { type Attributes, dublinCore, visitPart, visitXml, type XmlVisitor } from '../containers/xml.js';
import type { ZipArchive } from '../containers/zip-archive.js';
import { needsPassword } from '../failures.js';
import { Flow } from '../flow.js';
import type { Reading } from '../format.js';
import { SheetWriter } from '../sheet.js';

/** Styles, deleted text, and what programs generate rather than people write. */
const SKIPPED = new Set(
  `meta settings scripts styles automatic-styles master-styles font-face-decls forms tracked-changes note-citation
  binary-data creator-initials date-string page-number page-count content-validations`.split(/\s+/),
);
const ASIDES = new Set(['note', 'annotation', 'text-box']);
const MOST_COLUMNS = 16_384;
const MARGIN = /<style:(header|footer)(?:-left|-first)?>[\s\S]*?<\/style:\1(?:-left|-first)?>/g;

export async function read({ file, out }: Reading): Promise<void> {
  const zip = await file.zip();
  if ((await zip.text('META-INF/manifest.xml')).includes('encryption-data')) {
    throw needsPassword();
  }
  out.describe(dublinCore(await zip.text('meta.xml')));
  await visitPart(zip, 'content.xml', openDocumentVisitor(out, new Flow(out), zip));
  if (!(await zip.text('mimetype')).includes('.text')) return;
  const margins = new DocumentBuilder('none');
  for (const [xml] of (await zip.text('styles.xml')).matchAll(MARGIN)) visitXml(xml, textVisitor(new Flow(margins)));
  out.margins((await margins.finish()).content.split('\n'));
}

/** Reads the body of any kind of document: text, spreadsheet, presentation or drawing. */
export function openDocumentVisitor(out: DocumentBuilder, flow: Flow, zip?: ZipArchive): XmlVisitor {
  let visitor = textVisitor(flow, zip);
  let slides = 0;
  return {
    open(name, attributes, qualifiedName) {
      if (name === 'spreadsheet') visitor = spreadsheetVisitor(out, zip);
      if (name === 'page') out.page(++slides);
      return visitor.open(name, attributes, qualifiedName);
    },
    text: (text, parent) => visitor.text(text, parent),
    close(name) {
      visitor.close(name);
      if (name === 'page' || name === 'body') flow.endParagraph();
      if (name === 'body') out.describe({ page_count: slides });
    },
  };
}

/** `text:title` and `text:date` are fields whose value is shown; their namesakes describe a shape or a comment. */
function isSkipped(name: string, qualifiedName: string): boolean {
  return SKIPPED.has(name) || /^(svg|dc):/.test(qualifiedName);
}

function pictureLoader(attributes: Attributes, zip?: ZipArchive): (() => Promise<Buffer>) | undefined {
  const part = attributes['xlink:href'] ?? '';
  return zip?.has(part) ? () => zip.read(part) : undefined;
}

function textVisitor(flow: Flow, zip?: ZipArchive): Required<XmlVisitor> {
  let paragraphDepth = 0;
  let inSlideTitle = false;
  return {
    open(name, attributes, qualifiedName) {
      if (isSkipped(name, qualifiedName)) return 'skip';
      if (name === 'p' || name === 'h') paragraphDepth++;
      if (name === 'frame') inSlideTitle = attributes['presentation:class'] === 'title';
      if (ASIDES.has(name)) flow.startAside();
      if (name === 'h') flow.startHeading(Number(attributes['text:outline-level']) || 1);
      else if (name === 'text-box' && inSlideTitle) flow.startHeading(1);
      else if (name === 'list-item') flow.startItem('-');
      else if (name === 'table-row') flow.startRow();
      else if (name === 'table-cell' || name === 'covered-table-cell') flow.startCell();
      else if (name === 'line-break') flow.lineBreak();
      else if (name === 's' || name === 'tab') flow.text(' ');
      const picture = name === 'image' && pictureLoader(attributes, zip);
      if (picture) flow.picture(picture);
      return undefined;
    },
    text(text) {
      if (paragraphDepth > 0) flow.text(text);
    },
    close(name) {
      if (name === 'p' || name === 'h') {
        paragraphDepth--;
        // An empty paragraph inside a picture's frame must not cut the sentence around it.
        if (paragraphDepth === 0 || flow.isInAside()) flow.endHeading();
        else flow.text(' ');
      } else if (ASIDES.has(name)) flow.endAside();
      else if (name === 'list-item') flow.endItem();
      else if (name === 'table-row') flow.endRow();
      else if (name === 'table') flow.endGroup();
    },
  };
}

function spreadsheetVisitor(out: DocumentBuilder, zip?: ZipArchive): Required<XmlVisitor> {
  const sheets = new SheetWriter(out);
  let [sheetCount, column, columnRepeats, rowRepeats, paragraphDepth] = [0, 0, 1, 1, 0];
  let value = '';
  const isCell = (name: string) => name === 'table-cell' || name === 'covered-table-cell';
  return {
    open(name, attributes, qualifiedName) {
      if (isSkipped(name, qualifiedName) || name === 'object') return 'skip';
      if (name === 'table') {
        sheets.start(attributes['table:name']);
        sheetCount++;
      } else if (name === 'table-row')
        [column, rowRepeats] = [0, Number(attributes['table:number-rows-repeated']) || 1];
      else if (isCell(name)) columnRepeats = Number(attributes['table:number-columns-repeated']) || 1;
      else if (name === 'p') paragraphDepth++;
      if (name === 'p' || name === 's' || name === 'tab' || name === 'line-break') value += ' ';
      const picture = name === 'image' && pictureLoader(attributes, zip);
      if (picture) out.picture(picture);
      return undefined;
    },
    text(text) {
      if (paragraphDepth > 0) value += text;
    },
    close(name) {
      if (name === 'p') paragraphDepth--;
      else if (name === 'table-row') sheets.endRow(rowRepeats);
      else if (name === 'spreadsheet') out.describe({ page_count: sheetCount });
      else if (isCell(name)) {
        const end = column + columnRepeats;
        for (; value && column < Math.min(end, MOST_COLUMNS); column++) sheets.cell(column, value);
        [column, value] = [end, ''];
      }
    },
  };
}
