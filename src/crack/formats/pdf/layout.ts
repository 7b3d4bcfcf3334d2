// Finds paragraphs and headings in a PDF's lines, from their sizes and the gaps between them.
import type { Line } from './lines.js';

export interface OutlineEntry {
  title: string;
  level: number;
  pageIndex: number;
}

export interface Block {
  text: string;
  /** Set for a heading. */
  level?: number;
  lines: Line[];
}

const HEADING_SIZE_RATIO = 1.15;
const LONGEST_HEADING = 160;
const LIST_MARKER = /^([•◦▪‣●○■□–*-]|\(?(\d{1,2}|[a-z])[.)])\s/;
const SECTION_NUMBER = /^\d{1,2}(\.\d{1,2})*\.? \p{Lu}/u;
const SENTENCE_END = /[.!?:。]["”’)]?$/;
const UNSPACED_SCRIPT = /[\u0e00-\u0e7f\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]/;

export class Layout {
  private readonly bodySize: number;
  /** From one baseline to the next within a paragraph, in font sizes. */
  private readonly leading: number;
  /** Descending. */
  private readonly headingSizes: number[];
  private readonly outlineLevels = new Map<string, number>();
  private compounds?: Set<string>;

  constructor(
    private readonly pages: Line[][],
    outline: OutlineEntry[],
  ) {
    const lines = pages.flat();
    this.bodySize = commonest(lines.map(({ size, text }) => [size, text.length])) ?? 0;
    const gaps = lines.slice(1).map((line, index): [number, number] => {
      const gap = Math.round(((lines[index].y - line.y) / line.size) * 10) / 10;
      // A line that starts in lower case continues a paragraph for certain.
      return [gap, gap > 0.8 && gap < 3 ? (/^\p{Ll}/u.test(line.text) ? 10 : 1) : 0];
    });
    this.leading = commonest(gaps) ?? 1.2;
    const sizes = lines.filter((line) => this.isProminent(line) && looksLikeHeading(line.text)).map(({ size }) => size);
    this.headingSizes = [...new Set(sizes)].sort((a, b) => b - a);
    for (const { title, level, pageIndex } of outline) this.outlineLevels.set(outlineKey(pageIndex, title), level);
  }

  blocksOf(pageIndex: number): Block[] {
    const groups: Line[][] = [];
    let afterHeading = false;
    for (const line of this.pages[pageIndex]) {
      const group = groups.at(-1);
      const isHeading = this.outlineLevel(pageIndex, line.text) !== undefined;
      const continues = group && !this.startsParagraph(group, line);
      if (continues && ((!isHeading && !afterHeading) || this.isProminent(line))) group.push(line);
      else groups.push([line]);
      afterHeading = isHeading;
    }
    return groups.map((lines) => {
      const text = this.join(lines);
      const isProminent = lines.length <= 3 && this.isProminent(lines[0]) && looksLikeHeading(text);
      const bySize = isProminent ? Math.max(1, this.headingSizes.indexOf(lines[0].size) + 1) : undefined;
      return { text, level: this.outlineLevel(pageIndex, text) ?? bySize, lines };
    });
  }

  private isProminent(line: Line): boolean {
    if (line.isTurned) return false;
    // Bold alone also marks labels and table headers.
    if (line.isBold && (line.size > this.bodySize || (line.size === this.bodySize && SECTION_NUMBER.test(line.text))))
      return true;
    return line.size >= this.bodySize * HEADING_SIZE_RATIO;
  }

  private outlineLevel(pageIndex: number, text: string): number | undefined {
    if (this.outlineLevels.size === 0 || text.length > LONGEST_HEADING || !/\p{L}/u.test(text)) return undefined;
    return this.outlineLevels.get(outlineKey(pageIndex, text));
  }

  private startsParagraph(group: Line[], line: Line): boolean {
    const previous = group[group.length - 1];
    const size = Math.max(previous.size, line.size);
    const gap = previous.y - line.y;
    if (previous.isHyphenated || Math.abs(gap) < size * 0.6) return false;
    if (Math.abs(previous.size - line.size) > size * 0.12) return true;
    const goesOn = !SENTENCE_END.test(previous.text) && /^\p{Ll}/u.test(line.text);
    // Going up means another column.
    if (gap < 0) return !goesOn;
    if (gap > size * (this.leading + (goesOn ? 1 : 0.25))) return true;
    if (!goesOn && this.isProminent(previous) !== this.isProminent(line)) return true;
    const isIndented = line.left - previous.left > size * 0.7 && line.left - previous.left < size * 5;
    return isIndented && SENTENCE_END.test(previous.text) && !LIST_MARKER.test(previous.text);
  }

  /** Lines that merely wrapped are joined; those of an address, a list or a table stay lines. */
  private join(lines: Line[]): string {
    const widest = lines.reduce((most, { left, right }) => Math.max(most, right - left), 0);
    let text = lines[0].text;
    for (let index = 1; index < lines.length; index++) {
      text += this.joint(lines[index - 1], lines[index], widest) + lines[index].text;
    }
    return lines[lines.length - 1].isHyphenated ? `${text}-` : text;
  }

  private joint(previous: Line, line: Line, widest: number): string {
    if (previous.isHyphenated) return this.keepsHyphen(previous.text, line.text) ? '-' : '';
    if (Math.abs(previous.y - line.y) < line.size * 0.6) return ' ';
    if (LIST_MARKER.test(line.text)) return '\n';
    const width = previous.right - previous.left;
    const isFull = width > widest * 0.8 && width > previous.size * 12 && !/[\d%]$/.test(previous.text);
    if (!isFull && !/^\p{Ll}/u.test(line.text)) return '\n';
    return UNSPACED_SCRIPT.test(previous.text.slice(-1)) && UNSPACED_SCRIPT.test(line.text[0]) ? '' : ' ';
  }

  /** A hyphen belongs to the word if a capital or digit follows, or if the text has that compound elsewhere. */
  private keepsHyphen(before: string, after: string): boolean {
    const end = /^\p{Ll}+/u.exec(after)?.[0];
    const start = /\p{L}+$/u.exec(before.slice(-40))?.[0];
    if (!start || !end) return true;
    this.compounds ??= new Set(this.pages.flat().flatMap(({ text }) => compoundsIn(text)));
    return this.compounds.has(`${start}-${end}`.toLowerCase());
  }
}

function compoundsIn(text: string): string[] {
  if (!text.includes('-')) return [];
  return [...text.toLowerCase().matchAll(/(?<!\p{L})(\p{L}+-)(?=(\p{L}+))/gu)].map(([, start, end]) => start + end);
}

function looksLikeHeading(text: string): boolean {
  return text.length <= LONGEST_HEADING && /\p{L}{2}/u.test(text) && !/^\p{Ll}+ |[,;]$|\p{Ll}\.$/u.test(text);
}

/** Outlines often leave out a section's number, and differ in case and spacing. */
function outlineKey(pageIndex: number, title: string): string {
  return `${pageIndex} ${title.toLowerCase().replace(/^[\d.\s]+|[^\p{L}\p{N}]+/gu, '')}`;
}

function commonest(weighted: [value: number, weight: number][]): number | undefined {
  const totals = new Map<number, number>();
  let best: number | undefined;
  let most = 0;
  for (const [value, weight] of weighted) {
    const total = (totals.get(value) ?? 0) + weight;
    totals.set(value, total);
    if (total > most) [best, most] = [value, total];
  }
  return best;
}
