import { GristmillError } from '../../../definitions/errors.js';
import type { ParsingSettings } from '../../../definitions/indexer.js';
import { DELIMITER_LINE } from '../../delimiter.js';
import type { StreamedFile } from '../parse.js';
import { failed, MORE, MOST_RECORD_CHARACTERS, type Scan, type TextWindow, TOO_LONG } from '../scan.js';
import { type BrokenRow, type Dialect, isFilled, type Row, readRow, UNCLOSED, widthOf } from './row.js';
import { givenHeaders, hasHeaderLine, type Table, tableIn } from './table.js';

const SAMPLED_CHARACTERS = 2 ** 16;
const TOTAL = /^(grand |sub)?totals?:?$/i;

/** A document for each row. After a broken one, reading goes on from its second line. */
export function* csvDocuments(window: TextWindow, settings: ParsingSettings, file: StreamedFile): Scan {
  const stated = DELIMITER_LINE.exec(yield* window.lookAhead(SAMPLED_CHARACTERS))?.[1];
  if (stated) yield* window.takeLine();
  const text = yield* window.lookAhead(SAMPLED_CHARACTERS);
  const table = tableIn({ text, isWhole: text.length < SAMPLED_CHARACTERS, stated }, settings, file);
  const header = hasHeaderLine(settings) ? yield* takeHeader(window, table) : undefined;
  const headers = givenHeaders(settings) ?? header ?? [];
  const names = columnNames(headers, window.warnings);
  yield* rowDocuments(window, { ...table.dialect, mostCells: names.length }, names, header ?? headers);
}

function* rowDocuments(window: TextWindow, dialect: Dialect, names: string[], header: string[]): Scan {
  // A copy of this has every column as its own member, even one named `__proto__`.
  const blank: Record<string, string> = Object.fromEntries(names.map((name) => [name, '']));
  const width = names.length;
  let [isAfterBroken, hasWarnedOfShort, isFirst] = [false, false, true];
  for (;;) {
    const place = `line ${window.line}`;
    const row = readRow(window.text, window.at, window.isLast, dialect) ?? (yield* awaitRow(window, dialect));
    if (window.unread === 0) return;
    const isSuspect = 'cells' in row && row.lines > 1 && holdsRows(window.text.slice(window.at, row.end), dialect);
    if ('problem' in row || row.end - window.at > MOST_RECORD_CHARACTERS || (isSuspect && row.cells.length !== width)) {
      yield* window.takeLine();
      isAfterBroken = true;
      yield failed(place, 'problem' in row ? row.problem : isSuspect ? UNCLOSED.problem : TOO_LONG);
      continue;
    }
    const { cells } = row;
    pass(window, row);
    if (!cells.some(isFilled) || ((width > 1 || isFirst) && repeats(header, cells))) continue;
    isFirst = false;
    if (cells.length > width && widthOf(cells) > width) {
      const fix = `A cell that holds ${JSON.stringify(dialect.delimiter)} needs quotes around it`;
      yield failed(place, `it has ${widthOf(cells)} cells, but there are ${width} columns. ${fix}`);
      continue;
    }
    if (cells.length < width && isAfterBroken) {
      yield failed(place, `it has ${cells.length} of ${width} cells, and may be the rest of the broken row above`);
      continue;
    }
    isAfterBroken = false;
    if (isSuspect) window.warnings.push(`a quoted cell runs to line ${window.line - 1}, over what look like rows`);
    if (TOTAL.test(cells[0]) && cells.includes(''))
      window.warnings.push('it looks like a row of totals, but was indexed');
    if (cells.length < width && !hasWarnedOfShort) {
      hasWarnedOfShort = true;
      window.warnings.push(`it has ${cells.length} of ${width} cells. Missing cells are read as empty, here and below`);
    }
    const values = { ...blank };
    for (let index = Math.min(width, cells.length) - 1; index >= 0; index--) values[names[index]] = cells[index];
    yield { values, place };
  }
}

function* awaitRow(window: TextWindow, dialect: Dialect): Scan<Row | BrokenRow> {
  for (;;) {
    const row = readRow(window.text, window.at, window.isLast, dialect);
    if (row) return row;
    if (window.unread > MOST_RECORD_CHARACTERS) return { problem: `${TOO_LONG}, or a quote in it is never closed` };
    yield MORE;
  }
}

function pass(window: TextWindow, { end, lines }: Row): void {
  window.at = end;
  window.line += lines;
}

function* takeHeader(window: TextWindow, { dialect, titleRows, widest }: Table): Scan<string[]> {
  for (let titles = 0; ; ) {
    const { line } = window;
    const row = yield* awaitRow(window, dialect);
    if (window.unread === 0) return [];
    if ('cells' in row) pass(window, row);
    else yield* window.takeLine();
    if (('cells' in row && !row.cells.some(isFilled)) || titles++ < titleRows) continue;
    if ('problem' in row) throw new GristmillError('corrupt', `the header on line ${line} is broken: ${row.problem}`);
    if (titleRows > 0) window.warnings.push(`line ${line} was taken for the header, and the text above it for a title`);
    return row.cells.slice(0, Math.max(widthOf(row.cells), widest));
  }
}

/** An empty header becomes `column_3`, and the second `name` becomes `name_2`. */
function columnNames(headers: string[], warnings: string[]): string[] {
  const names = headers.map((header, index) => header.trim() || `column_${index + 1}`);
  const taken = new Set(names);
  const counts = new Map<string, number>();
  return names.map((name) => {
    let count = (counts.get(name) ?? 0) + 1;
    while (count > 1 && taken.has(`${name}_${count}`)) count++;
    counts.set(name, count);
    if (count === 1) return name;
    warnings.push(`more than one column is named "${name}", so a later one is "${name}_${count}"`);
    return `${name}_${count}`;
  });
}

/** Files that were joined repeat their header. */
function repeats(header: string[], cells: string[]): boolean {
  return header.every((name, index) => cells[index]?.trim() === name.trim());
}

/** Two stray quotes make one valid cell of the rows between them. */
function holdsRows(text: string, { delimiter, mostCells }: Dialect): boolean {
  const lines = text.trimEnd().split('\n', 100);
  const full = lines.filter((line) => line.split(delimiter, mostCells + 1).length === mostCells).length;
  return mostCells > 1 && full * (mostCells - 1) > 2 && full > lines.length * 0.8;
}
