import { readFile } from 'node:fs/promises';
import Papa from 'papaparse';
import { decodeText } from '../../crack/decode.js';
import { GristmillError, hasCode, messageOf } from '../../definitions/errors.js';

export interface Row {
  line: number;
  cells: string[];
}

/** For each wanted column, the names that it goes by, best first, in lower case and without separators. */
export type Columns = readonly (readonly string[])[];

/** A title, and the header below it, lie within this many rows. */
const HEADER_REACH = 10;
/** Comments, though not an id such as "#12", and Excel's `sep=` line. */
const REMARK = /^\s*(#(?!\d)|"?sep=)/i;

export function lineError(file: string, line: number, problem: string): GristmillError {
  return new GristmillError('invalid', `${file}, line ${line}: ${problem}`);
}

/** The rows of a table or of JSON Lines. Where the file names its columns, they come in the order of `columns`. */
export async function readRecords(file: string, columns: Columns): Promise<Row[]> {
  const lines = (await readText(file)).split(/\r\n?|\n/).map((line) => (REMARK.test(line) ? '' : line));
  if (!lines.some((line) => /^[\s[]*\{\s*("|$)/.test(line))) return belowHeader(file, tableRows(file, lines), columns);
  return lines.flatMap((text, index) => (text.trim() ? [jsonRow(file, index + 1, text, columns)] : []));
}

async function readText(file: string): Promise<string> {
  try {
    const bytes = await readFile(file);
    return bytes.length > 0 ? decodeText(bytes) : '';
  } catch (error) {
    throw new GristmillError('invalid', `${file}: ${hasCode(error, 'ENOENT') ? 'does not exist' : messageOf(error)}`);
  }
}

function jsonRow(file: string, line: number, text: string, columns: Columns): Row {
  let members: [string, unknown][];
  try {
    members = Object.entries(JSON.parse(text)).filter(([, value]) => typeof value !== 'object');
  } catch (error) {
    throw lineError(file, line, `expected one JSON object on each line (${messageOf(error)})`);
  }
  if (text.trim().startsWith('[')) throw lineError(file, line, 'expected one JSON object on each line, not an array');
  const places = findColumns(
    members.map(([name]) => name),
    columns,
  );
  return { line, cells: places.map((place) => String(members[place]?.[1] ?? '').trim()) };
}

/** Without empty rows, and without the empty cells that end a row. */
function tableRows(file: string, lines: readonly string[]): Row[] {
  const delimiter = commonDelimiter(lines);
  const table = delimiter
    ? splitCells(file, lines.join('\n'), delimiter)
    : lines.map((line) => line.match(/\S+/g) ?? []);
  let nextLine = 1;
  return table.flatMap((written) => {
    const line = nextLine;
    nextLine += written.join('').split('\n').length;
    const cells = written.map((cell) => cell.trim());
    return cells.some(Boolean) ? [{ line, cells: cells.slice(0, cells.findLastIndex(Boolean) + 1) }] : [];
  });
}

/** The one that most lines have first, as titles and texts may hold others. Empty where spaces part the cells. */
function commonDelimiter(lines: readonly string[]): string {
  const votes = new Map<string, number>();
  for (const line of lines.filter((text) => text.trim()).reverse()) {
    const delimiter = line.trim().includes('\t') ? '\t' : (line.match(/[,;|]/)?.[0] ?? '');
    // A title has no delimiter either, so spaces need the clearer majority.
    votes.set(delimiter, (votes.get(delimiter) ?? 0) + (delimiter ? 1 : 0.3));
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? '';
}

function splitCells(file: string, text: string, delimiter: string): string[][] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' });
  if (errors.length === 0) return data;
  // Most programs that write tab-separated text leave its quotes as they are.
  if (delimiter === '\t') return text.split('\n').map((line) => line.split(delimiter));
  const line = text.slice(0, errors[0].index).split('\n').length;
  throw lineError(file, line, 'a quoted cell is not closed, or has a quote inside that is not doubled');
}

function belowHeader(file: string, rows: readonly Row[], columns: Columns): Row[] {
  const candidates = rows.slice(0, HEADER_REACH).map(({ cells }) => findColumns(cells, columns));
  const header = candidates.findIndex((places) => !places.includes(-1));
  if (header < 0) {
    // A header with some unknown names will do if the known ones are in their usual places.
    const isHeader = (places: number[], row: number): boolean =>
      rows[row].cells.length > 1 && places[0] === 0 && places.every((place, at) => place === at || place === -1);
    return rows.slice(candidates.findIndex(isHeader) + 1);
  }
  const width = rows[header].cells.length;
  return rows.slice(header + 1).map(({ line, cells }) => {
    if (cells.length > width) {
      throw lineError(file, line, `${cells.length} cells under ${width} headings; quote text that holds the separator`);
    }
    return { line, cells: candidates[header].map((place) => cells[place] ?? '') };
  });
}

/** The place of each column among the names, or -1. No name serves twice. */
function findColumns(names: readonly string[], columns: Columns): number[] {
  const unused = names.map((name) => name.toLowerCase().replace(/[\s_.-]/g, ''));
  return columns.map((aliases) => {
    const place = aliases.map((alias) => unused.indexOf(alias)).find((found) => found >= 0) ?? -1;
    if (place >= 0) unused[place] = '';
    return place;
  });
}
