import { format, isDateFormat } from 'numfmt';
import { coreProperties, partsOfType, readDrawing, relationshipsOf } from '../containers/ooxml.js';
import { elementsNamed, prefixed, visitPart, visitXml, type XmlVisitor } from '../containers/xml.js';
import type { ZipArchive } from '../containers/zip-archive.js';
import { Flow } from '../flow.js';
import type { Reading } from '../format.js';
import { SheetWriter } from '../sheet.js';

const WORKBOOK = 'xl/workbook.xml';
const DAYS_FROM_1900_TO_1904 = 1462;

/** Built-in formats. Excel shows the dates in the reader's locale; here they are ISO 8601. */
const BUILT_IN_FORMATS: [number[], string][] = [
  [[1], '0'],
  [[2], '0.00'],
  [[3, 37, 38], '#,##0'],
  [[4, 39, 40], '#,##0.00'],
  [[9], '0%'],
  [[10], '0.00%'],
  [[14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58], 'yyyy-mm-dd'],
  [[18, 20, 32], 'hh:mm'],
  [[19, 21, 33], 'hh:mm:ss'],
  [[22], 'yyyy-mm-dd hh:mm'],
  [[45, 47], 'mm:ss'],
  [[46], '[h]:mm:ss'],
];

/** The text of a cell, from its `t` and `s` attributes and its stored value. */
type CellFormatter = (type: string | undefined, style: number, value: string) => string;

/** Sheets are streamed, so memory follows the text and not the markup. */
export async function read({ file, out, reportProgress }: Reading): Promise<void> {
  const zip = await file.zip();
  const workbook = await zip.text(WORKBOOK);
  const relationships = await relationshipsOf(zip, WORKBOOK);
  const sheets = elementsNamed(workbook, 'sheet');
  out.describe({ ...(await coreProperties(zip)), page_count: sheets.length });
  const formatCell = cellFormatter(
    await textsOf(zip, partsOfType(relationships, 'sharedStrings'), 'si'),
    numberFormats(await zip.text(partsOfType(relationships, 'styles')[0] ?? '')),
    /date1904=["'](1|true)/.test(workbook),
  );
  const writer = new SheetWriter(out);
  for (const sheet of sheets) {
    writer.start(sheet.name);
    const part = relationships.get(prefixed(sheet, 'id'))?.part;
    if (!part) {
      out.warn(`the sheet "${sheet.name}" is missing from the file`);
      continue;
    }
    await visitPart(zip, part, sheetVisitor(writer, formatCell, reportProgress));
    const related = await relationshipsOf(zip, part);
    for (const drawing of partsOfType(related, 'drawing')) await readDrawing(zip, drawing, new Flow(out));
    for (const comment of await textsOf(zip, partsOfType(related, 'comments'), 'comment')) out.paragraph(comment);
  }
}

function sheetVisitor(writer: SheetWriter, formatCell: CellFormatter, reportProgress: () => void): XmlVisitor {
  let [column, style, value] = [-1, 0, ''];
  let type: string | undefined;
  return {
    open(name, attributes) {
      if (name === 'c') {
        column = attributes.r ? columnOf(attributes.r) : column + 1;
        type = attributes.t;
        style = Number(attributes.s ?? 0);
        value = '';
      } else if (name === 'row') column = -1;
      return name === 'rPh' || name === 'extLst' ? 'skip' : undefined;
    },
    text(text, parent) {
      if (parent === 'v' || parent === 't') value += text;
    },
    close(name) {
      if (name === 'c' && value) writer.cell(column, formatCell(type, style, value));
      if (name !== 'row') return;
      writer.endRow();
      reportProgress();
    },
  };
}

/** `C7` is in column 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let index = 0; reference.charCodeAt(index) > 64; index++)
    column = column * 26 + (reference.charCodeAt(index) & 31);
  return column - 1;
}

/** The text of each `element`, less phonetic readings. */
async function textsOf(zip: ZipArchive, parts: string[], element: string): Promise<string[]> {
  const texts: string[] = [];
  let current = '';
  const visitor: XmlVisitor = {
    open: (name) => (name === 'rPh' ? 'skip' : undefined),
    text(text, parent) {
      if (parent === 't') current += text;
    },
    close(name) {
      if (name !== element) return;
      texts.push(unescaped(current));
      current = '';
    },
  };
  for (const part of parts) await visitPart(zip, part, visitor);
  return texts;
}

/** Excel writes a carriage return as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** For each cell style, its number format unless that is General. */
function numberFormats(styles: string): (string | undefined)[] {
  const byId = new Map(BUILT_IN_FORMATS.flatMap(([ids, code]) => ids.map((id): [number, string] => [id, code])));
  const formats: (string | undefined)[] = [];
  visitXml(styles, {
    open(name, { numFmtId, formatCode = '' }) {
      if (name === 'numFmt' && !/^(general|@)?$/i.test(formatCode)) byId.set(Number(numFmtId), formatCode);
      if (name === 'xf') formats.push(byId.get(Number(numFmtId)));
      return name === 'cellStyleXfs' || name === 'dxfs' ? 'skip' : undefined;
    },
  });
  return formats;
}

function cellFormatter(strings: string[], formats: (string | undefined)[], datesFrom1904: boolean): CellFormatter {
  return (type, style, value) => {
    if (type === 's') return strings[Number(value)] ?? '';
    if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
    const number = Number(value);
    if ((type && type !== 'n') || Number.isNaN(number)) return unescaped(value);
    const code = formats[style];
    // Excel keeps 15 digits; those after them are noise of binary fractions.
    if (!code) return value.includes('.') ? String(Number(number.toPrecision(15))) : value;
    const shift = datesFrom1904 && number >= 1 && isDateFormat(code) ? DAYS_FROM_1900_TO_1904 : 0;
    return format(code, number + shift, { throws: false, invalid: value });
  };
}
