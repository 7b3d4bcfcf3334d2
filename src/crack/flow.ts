import type { DocumentBuilder, PictureLoader } from './builder.js';

type Block =
  | { kind: 'paragraph' | 'item'; text: string }
  | { kind: 'heading'; text: string; level: number }
  | { kind: 'row'; cells: string[] }
  | { kind: 'picture'; load: PictureLoader }
  | { kind: 'endGroup' };

/** The paragraph being gathered. */
interface Pending {
  text: string;
  level?: number;
  marker?: string;
  isVerbatim?: boolean;
  /** Notes and text boxes anchored in it, which follow it. */
  asides: Block[];
}

/** A row with a cell of several paragraphs and more text than this lays out a page; it is not data. */
const LONGEST_DATA_CELL = 1500;

/** Gathers the runs of text that markup yields into paragraphs, list items and table rows. */
export class Flow {
  private pending: Pending = { text: '', asides: [] };
  /** Open rows and asides, innermost last. Blocks go to the last cell of the last. */
  private readonly frames: { cells: Block[][]; interrupted?: Pending }[] = [];

  constructor(private readonly out: DocumentBuilder) {}

  /** White space collapses, as in HTML. */
  text(text: string): void {
    this.pending.text += text.replace(/[^\S ]\s*| \s+/g, ' ');
  }

  verbatim(text: string): void {
    this.pending.text += text;
    this.pending.isVerbatim = true;
  }

  lineBreak(): void {
    this.pending.text += '\n';
  }

  /** The next paragraph that has text is a heading, unless `endHeading` comes first. */
  startHeading(level: number): void {
    this.endParagraph();
    this.pending.level = level;
  }

  endHeading(): void {
    this.endParagraph();
    this.pending.level = undefined;
  }

  startItem(marker: string): void {
    this.endParagraph();
    this.pending.marker = marker;
  }

  endItem(): void {
    this.endParagraph();
    this.pending.marker = undefined;
  }

  endParagraph(): void {
    const { text: raw, level, marker, isVerbatim, asides } = this.pending;
    if (!raw && asides.length === 0) return;
    const text = isVerbatim
      ? raw
      : raw
          .replace(/ {2,}/g, ' ')
          .replace(/ \n ?|\n /g, '\n')
          .replace(/\n{3,}/g, '\n\n')
          .trim();
    this.pending = text ? { text: '', asides: [] } : { text: '', level, marker, asides: [] };
    if (text && level) this.emit({ kind: 'heading', level, text: marker ? `${marker} ${text}` : text });
    else if (text && marker) this.emit({ kind: 'item', text: `${marker} ${text}` });
    else if (text) this.emit({ kind: 'paragraph', text });
    for (const block of asides) this.emit(block);
  }

  /** Ends a table or list. */
  endGroup(): void {
    this.endParagraph();
    this.emit({ kind: 'endGroup' });
  }

  picture(load: PictureLoader): void {
    this.pending.asides.push({ kind: 'picture', load });
  }

  startAside(): void {
    this.frames.push({ cells: [[]], interrupted: this.pending });
    this.pending = { text: '', asides: [] };
  }

  isInAside(): boolean {
    return this.frames.some((frame) => frame.interrupted);
  }

  endAside(): void {
    this.endParagraph();
    const frame = this.frames.pop();
    if (!frame?.interrupted) return;
    this.pending = frame.interrupted;
    for (const block of frame.cells.flat()) this.pending.asides.push(block);
  }

  startRow(): void {
    this.endItem();
    this.frames.push({ cells: [] });
  }

  startCell(): void {
    this.endItem();
    this.frames.at(-1)?.cells.push([]);
  }

  endRow(): void {
    this.endItem();
    const cells = this.frames.pop()?.cells ?? [];
    const blocks = cells.flat();
    if (isLayout(cells)) {
      for (const block of blocks) this.emit(block);
      return;
    }
    this.emit({ kind: 'row', cells: cells.map(textOfCell) });
    for (const block of blocks) if (block.kind === 'picture') this.emit(block);
  }

  private emit(block: Block): void {
    const cells = this.frames.at(-1)?.cells;
    if (cells) {
      if (cells.length === 0) cells.push([]);
      cells[cells.length - 1].push(block);
    } else if (block.kind === 'heading') this.out.heading(block.level, block.text);
    else if (block.kind === 'row') this.out.row(block.cells);
    else if (block.kind === 'picture') this.out.picture(block.load);
    else if (block.kind === 'endGroup') this.out.endGroup();
    else this.out[block.kind](block.text);
  }
}

function isLayout(cells: Block[][]): boolean {
  return cells.some(
    (cell) =>
      cell.length > 1 &&
      (cells.length === 1 ||
        cell.some((block) => block.kind === 'row' || block.kind === 'heading') ||
        textOfCell(cell).length > LONGEST_DATA_CELL),
  );
}

function textOfCell(cell: Block[]): string {
  return cell.map((block) => ('text' in block ? block.text : 'cells' in block ? block.cells.join(' ') : '')).join(' ');
}
