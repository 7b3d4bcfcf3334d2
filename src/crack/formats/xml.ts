import type { DocumentBuilder } from '../builder.js';
import { paragraphVisitor } from '../containers/ooxml.js';
import { dublinCore, prefixed, visitXml, type XmlVisitor } from '../containers/xml.js';
import { Flow } from '../flow.js';
import type { Reading } from '../format.js';
import { SheetWriter } from '../sheet.js';
import { writeHtml } from './html.js';
import { openDocumentVisitor } from './opendocument.js';

/** Office programs also save as single XML files, which their root element tells apart. */
export async function read({ file, out }: Reading): Promise<void> {
  const xml = await file.text();
  const root = /<(?![?!])([^\s/>]+)/.exec(xml.slice(0, 8192).replace(/<!--[\s\S]*?-->/g, ''))?.[1] ?? '';
  const flow = new Flow(out);
  if (root === 'html') out.describe(writeHtml(xml, out));
  else if (root === 'office:document') {
    out.describe(dublinCore(/<office:meta>[\s\S]*?<\/office:meta>/.exec(xml)?.[0] ?? ''));
    visitXml(xml, openDocumentVisitor(out, flow));
  } else if (root === 'w:wordDocument' || root === 'pkg:package') visitXml(xml, paragraphVisitor(flow));
  else if (/^(ss:)?Workbook$/.test(root)) visitXml(xml, excel2003Visitor(out));
  else visitXml(xml, dataVisitor(out, flow));
  flow.endParagraph();
}

/** With no schema to go by: an element within a sentence is inline, and any other starts a paragraph. */
function dataVisitor(out: DocumentBuilder, flow: Flow): XmlVisitor {
  const open: { isInline: boolean; hasText: boolean }[] = [];
  return {
    open(_name, attributes) {
      const parent = open.at(-1);
      const isInline = parent !== undefined && (parent.hasText || parent.isInline);
      open.push({ isInline, hasText: false });
      if (isInline) return;
      flow.endParagraph();
      for (const [name, value] of Object.entries(attributes)) {
        if (value && !/^(xmlns|xsi:|xml:)/.test(name)) out.item(`${name}: ${value}`);
      }
      out.endGroup();
    },
    text(text) {
      const element = open.at(-1);
      if (element && text.trim()) element.hasText = true;
      flow.text(text);
    },
    close() {
      if (!open.pop()?.isInline) flow.endParagraph();
    },
  };
}

function excel2003Visitor(out: DocumentBuilder): XmlVisitor {
  const sheets = new SheetWriter(out);
  let column = 0;
  let value: string | undefined;
  return {
    open(name, attributes) {
      if (name === 'Worksheet') sheets.start(prefixed(attributes, 'Name') ?? attributes.Name);
      else if (name === 'Row') column = 0;
      else if (name === 'Cell') column = Number(prefixed(attributes, 'Index')) || column + 1;
      else if (name === 'Data') value = '';
    },
    text(text) {
      if (value !== undefined) value += text;
    },
    close(name) {
      if (name === 'Row') sheets.endRow();
      if (name !== 'Data') return;
      sheets.cell(column - 1, value ?? '');
      value = undefined;
    },
  };
}
