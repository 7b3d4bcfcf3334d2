// One row of delimited text. Papa Parse cannot stop at a stray quote and go on from the next line.

export interface Dialect {
  delimiter: string;
  /** Spaces around a cell without quotes are not part of it. */
  isPadded: boolean;
  /** No cell beyond these may run over lines, which bounds the work that a stray quote can cause. */
  mostCells: number;
}

export interface Row {
  cells: string[];
  /** Where the next row starts. */
  end: number;
  lines: number;
}

export interface BrokenRow {
  problem: string;
}

export const UNCLOSED: BrokenRow = {
  problem: 'a quote opens a cell, and none closes it. Write a quote within a cell as ""',
};
const MISPLACED: BrokenRow = { problem: 'a quoted cell has a single quote mark within it. Write it as ""' };
const [QUOTE, SPACE, LINE_FEED] = [34, 32, 10];

/** Undefined if it takes more text to tell. */
export function readRow(text: string, start: number, isLast: boolean, dialect: Dialect): Row | BrokenRow | undefined {
  const lineEnd = text.indexOf('\n', start);
  if (lineEnd < 0 && !isLast) return undefined;
  const line = text.slice(start, lineEnd < 0 ? undefined : lineEnd);
  if (line.includes('"')) return readQuotedRow(text, start, isLast, dialect);
  const cells = line.split(dialect.delimiter);
  const end = Math.min(start + line.length + 1, text.length);
  return { cells: dialect.isPadded ? cells.map((cell) => cell.trim()) : cells, end, lines: 1 };
}

function readQuotedRow(text: string, start: number, isLast: boolean, dialect: Dialect): Row | BrokenRow | undefined {
  const delimiter = dialect.delimiter.charCodeAt(0);
  const cells: string[] = [];
  let lines = 1;
  for (let at = start; ; ) {
    const open = afterSpaces(text, at, delimiter);
    let end = at;
    let cell: string | undefined;
    if (text.charCodeAt(open) === QUOTE) {
      const close = closingQuote(text, open);
      if (close < 0) return isLast ? UNCLOSED : undefined;
      const inner = text.slice(open + 1, close);
      const breaks = lineBreaksIn(inner);
      end = afterSpaces(text, close + 1, delimiter);
      const isClosed = endsCell(text, end, delimiter);
      if (breaks > 0 && (!isClosed || cells.length >= dialect.mostCells)) return UNCLOSED;
      lines += breaks;
      if (isClosed) cell = inner.replaceAll('""', '"');
      // Otherwise the quotes are part of the text, as in `"Best" hotel`.
      else if (inner.includes(dialect.delimiter) || inner.endsWith('\\')) return MISPLACED;
    }
    while (!endsCell(text, end, delimiter)) end++;
    if (end === text.length && !isLast) return undefined;
    cells.push(cell ?? (dialect.isPadded ? text.slice(at, end).trim() : text.slice(at, end)));
    if (text.charCodeAt(end) !== delimiter) return { cells, end: Math.min(end + 1, text.length), lines };
    at = end + 1;
  }
}

function afterSpaces(text: string, start: number, delimiter: number): number {
  let at = start;
  while (delimiter !== SPACE && text.charCodeAt(at) === SPACE) at++;
  return at;
}

function endsCell(text: string, at: number, delimiter: number): boolean {
  return at >= text.length || text.charCodeAt(at) === delimiter || text.charCodeAt(at) === LINE_FEED;
}

function closingQuote(text: string, open: number): number {
  let at = text.indexOf('"', open + 1);
  while (at >= 0 && text.charCodeAt(at + 1) === QUOTE) at = text.indexOf('"', at + 2);
  return at;
}

function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

/** Without the empty cells at the end. */
export function widthOf(cells: readonly string[]): number {
  return cells.findLastIndex(isFilled) + 1;
}
