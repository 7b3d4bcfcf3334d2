// The one place that knows the anydoc library, which reads Word, RTF, EPUB and binary Excel files.
import { type Block, type Document, type Format, type Inline, type List, toDocument } from '@firecrawl/anydoc';
import { type ErrorCode, GristmillError, messageOf } from '../../definitions/errors.js';
import type { DocumentBuilder } from '../builder.js';
import { Flow } from '../flow.js';

const FAILURES: Record<string, [ErrorCode, string]> = {
  encrypted: ['encrypted', 'the file is encrypted'],
  resourceLimit: ['tooLarge', 'the file is too large for its parser'],
  unsupported: ['unsupported', 'unsupported variant of the format'],
};

async function parse(bytes: Uint8Array, format: `${Format}`): Promise<Document> {
  try {
    return await toDocument(bytes, format as Format);
  } catch (error) {
    const failure = FAILURES[(error as { code: string }).code];
    throw failure ? new GristmillError(failure[0], `${failure[1]} (${messageOf(error)})`) : error;
  }
}

/** The body, then the footnotes and endnotes. */
export async function readWithAnydoc(bytes: Uint8Array, format: `${Format}`, out: DocumentBuilder): Promise<void> {
  const document = await parse(bytes, format);
  const writer = new BlockWriter(document, out);
  writer.blocks(document.blocks);
  for (const note of document.notes) writer.blocks(note.blocks);
}

/** The library leaves out empty sheets and names the rest only if there are several, so `sheetNames` numbers them. */
export async function readWorkbook(bytes: Uint8Array, sheetNames: string[], out: DocumentBuilder): Promise<void> {
  const document = await parse(bytes, 'xlsx');
  const writer = new BlockWriter(document, out);
  let number = 0;
  for (const block of document.blocks) {
    if (block.kind === 'heading' || number === 0) {
      const name = block.kind === 'heading' ? (block.content ?? []).map(({ text }) => text).join('') : sheetNames[0];
      number = Math.max(number + 1, sheetNames.indexOf(name) + 1);
      out.page(number);
      out.heading(1, name ?? '');
    }
    if (block.kind !== 'heading') writer.blocks([block]);
  }
  out.describe({ page_count: Math.max(number, sheetNames.length) });
}

class BlockWriter {
  private readonly flow: Flow;

  constructor(
    private readonly document: Document,
    out: DocumentBuilder,
  ) {
    this.flow = new Flow(out);
  }

  blocks(blocks: Block[] = []): void {
    const { flow } = this;
    for (const block of blocks) {
      if (block.kind === 'heading') flow.startHeading(block.level ?? 1);
      if (block.text) flow.verbatim(block.text);
      this.inlines(block.content);
      flow.endHeading();
      this.blocks(block.blocks);
      if (block.list) this.list(block.list);
      if (block.table) {
        for (const row of block.table.grid) {
          flow.startRow();
          for (const slot of row) {
            flow.startCell();
            this.blocks(slot.cell?.blocks);
          }
          flow.endRow();
        }
        flow.endGroup();
      }
    }
  }

  private list(list: List): void {
    list.items.forEach((item, index) => {
      this.flow.startItem(item.markerLabel ?? markerOf(list, list.start + index));
      this.blocks(item.blocks);
      this.flow.endItem();
    });
  }

  private inlines(inlines: Inline[] = []): void {
    for (const inline of inlines) {
      if (inline.text) this.flow.text(inline.text);
      if (inline.kind === 'lineBreak') this.flow.lineBreak();
      const asset = this.document.assets[inline.source?.assetId ?? -1];
      if (asset) this.flow.picture(() => asset.data);
      this.inlines(inline.content);
    }
  }
}

const ROMAN_ONES = ['', 'i', 'ii', 'iii', 'iv', 'v', 'vi', 'vii', 'viii', 'ix'];

function markerOf({ marker }: List, ordinal: number): string {
  if (marker === 'bullet') return '-';
  let label = String(ordinal);
  if (marker.endsWith('Alpha') && ordinal >= 1 && ordinal <= 26) label = String.fromCharCode(96 + ordinal);
  if (marker.endsWith('Roman') && ordinal >= 1 && ordinal < 40)
    label = 'x'.repeat(ordinal / 10) + ROMAN_ONES[ordinal % 10];
  return `${marker.startsWith('upper') ? label.toUpperCase() : label}.`;
}
