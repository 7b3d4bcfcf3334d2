// What the start of a file says about the table in it: the delimiter, and where the header is.
import { GristmillError } from '../../../definitions/errors.js';
import type { ParsingSettings } from '../../../definitions/indexer.js';
import { likeliestDelimiter } from '../../delimiter.js';
import type { StreamedFile } from '../parse.js';
import { type Dialect, isFilled, readRow, widthOf } from './row.js';

const SAMPLED_ROWS = 50;
const MOST_TITLE_ROWS = 10;
/** A spreadsheet has no more. */
const MOST_COLUMNS = 16_384;

export interface Table {
  dialect: Dialect;
  /** How many rows that are not empty come before the header. */
  titleRows: number;
  /** The most cells that a sampled row fills. */
  widest: number;
}

interface SampledRow {
  cells: string[];
  isBeforeGap: boolean;
}

export interface Sample {
  text: string;
  isWhole: boolean;
  /** The delimiter that a `sep=` line names. */
  stated?: string;
}

export function hasHeaderLine({ firstLineContainsHeaders, delimitedTextHeaders }: ParsingSettings): boolean {
  return firstLineContainsHeaders ?? !delimitedTextHeaders;
}

export function givenHeaders(settings: ParsingSettings): string[] | undefined {
  const { delimitedTextHeaders: headers } = settings;
  if (headers) return headers.split(headers.includes(',') ? ',' : configuredDelimiter(settings));
  if (hasHeaderLine(settings)) return undefined;
  throw new GristmillError(
    'invalid',
    'the columns have no names: set firstLineContainsHeaders or delimitedTextHeaders',
  );
}

export function tableIn(sample: Sample, settings: ParsingSettings, { name, isRead }: StreamedFile): Table {
  const configured = sample.stated ?? configuredDelimiter(settings);
  const asConfigured = rowsIn(sample, configured);
  const likeliest = sample.stated ?? likeliestDelimiter(sample.text, name);
  const asLikeliest = rowsIn(sample, likeliest);

  if (!hasHeaderLine(settings)) {
    const count = givenHeaders(settings)?.length;
    const isOther = usualWidth(asConfigured) !== count && usualWidth(asLikeliest) === count;
    return isOther ? tableOf(likeliest, asLikeliest, 0) : tableOf(configured, asConfigured, 0);
  }
  const isOther = fitsBetter(asLikeliest, asConfigured);
  const [delimiter, rows] = isOther ? [likeliest, asLikeliest] : [configured, asConfigured];
  const header = titleRowsOf(rows);
  // What the definitions read outranks the looks of a row.
  const fieldsIn = (row?: SampledRow): number => row?.cells.filter((cell) => isRead?.(cell.trim())).length ?? 0;
  if (fieldsIn(rows[header]) > 0) return tableOf(delimiter, rows, header);
  if (fieldsIn(asConfigured[0]) > 0) return tableOf(configured, asConfigured, 0);
  const naming = rows.slice(0, MOST_TITLE_ROWS + 1).findIndex((row) => fieldsIn(row) > 1);
  return tableOf(delimiter, rows, naming < 0 ? header : naming);
}

/** Whether a file has another delimiter than the configured one, and not merely a list such as `a|b` in every row. */
function fitsBetter(other: SampledRow[], configured: SampledRow[]): boolean {
  const header = titleRowsOf(other);
  const widths = configured.map(({ cells }) => cells.length);
  if (header > 0) return widths[header] === 1;
  const isEven = widths[0] > 1 && widths.every((width) => width === widths[0]);
  return (
    other[0]?.cells.length > widths[0] &&
    (!isEven || other.every(({ cells }) => cells.length === other[0].cells.length))
  );
}

function configuredDelimiter({ delimitedTextDelimiter: given = ',' }: ParsingSettings): string {
  const delimiter = given === '\\t' ? '\t' : given;
  if (/^[^"\r\n]$/.test(delimiter)) return delimiter;
  throw new GristmillError('invalid', 'delimitedTextDelimiter must be one character, and not a quote or a line end');
}

function tableOf(delimiter: string, rows: SampledRow[], titleRows: number): Table {
  const widest = Math.max(0, ...rows.map(({ cells }) => widthOf(cells)));
  const [, ...later] = rows[titleRows]?.cells.filter(isFilled) ?? [];
  const isPadded = later.length > 0 && later.every((cell) => cell !== cell.trim());
  return { dialect: { delimiter, isPadded, mostCells: MOST_COLUMNS }, titleRows, widest };
}

/** The first rows that are not empty. A broken one counts as a single cell. */
function rowsIn({ text, isWhole }: Sample, delimiter: string): SampledRow[] {
  const rows: SampledRow[] = [];
  for (let at = 0; at < text.length && rows.length < SAMPLED_ROWS; ) {
    const row = readRow(text, at, isWhole, { delimiter, isPadded: false, mostCells: MOST_COLUMNS });
    if (!row) break;
    const end = 'end' in row ? row.end : text.indexOf('\n', at) + 1 || text.length;
    const cells = 'cells' in row ? row.cells : [text.slice(at, end)];
    if (cells.some(isFilled)) rows.push({ cells, isBeforeGap: false });
    else if (rows.length > 0) rows[rows.length - 1].isBeforeGap = true;
    at = end;
  }
  return rows;
}

function usualWidth(rows: SampledRow[]): number {
  const widths = rows.map(({ cells }) => cells.length).sort((a, b) => a - b);
  return widths[widths.length >> 1] ?? 0;
}

/** Narrow rows at the top are a title if a wider row of names follows them. */
function titleRowsOf(rows: SampledRow[]): number {
  let widestTitle = 0;
  for (const [index, { cells }] of rows.slice(0, MOST_TITLE_ROWS + 1).entries()) {
    const width = widthOf(cells);
    const isSetApart = rows[index - 1]?.isBeforeGap || widestTitle * 2 <= width;
    const below = rows.slice(index + 1).map((row) => widthOf(row.cells));
    const isOverTable = below.filter((one) => one > widestTitle && one <= width).length * 2 >= below.length;
    if (index > 0 && cells.filter(isFilled).length > widestTitle && isSetApart && isOverTable && looksLikeHeader(cells))
      return index;
    widestTitle = Math.max(widestTitle, cells.filter(isFilled).length);
  }
  return 0;
}

/** It starts with a name, and most of its cells are names that differ. */
function looksLikeHeader(cells: string[]): boolean {
  const names = cells.filter(isFilled);
  const worded = names.filter((name) => /\p{L}/u.test(name));
  return worded[0] === names[0] && new Set(worded).size * 2 > names.length;
}
