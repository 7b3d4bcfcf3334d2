import { readFile } from 'node:fs/promises';
import Papa from 'papaparse';
import { decodeText } from '../../crack/decode.js';
import { GristmillError, hasCode, messageOf } from '../../definitions/errors.js';

export interface TestCollection {
  /** Text by id. */
  queries: Map<string, string>;
  /** The ids of the relevant documents, by query id. */
  relevant: Map<string, Set<string>>;
}

interface Line {
  text: string;
  refuse(problem: string): never;
}

const QUERY_HEADING = /^(_?id|qid|(query|question|topic)([-_ ]?id)?)$/i;
const SCORE = /^[-+]?\d+([.,]\d+)?$/;

export async function readTestCollection(queriesFile: string, qrelsFile: string): Promise<TestCollection> {
  return { queries: parseQueries(await readLines(queriesFile)), relevant: parseJudgements(await readLines(qrelsFile)) };
}

/** Leaves out empty rows, comments and Excel's `sep=` line. */
async function readLines(file: string): Promise<Line[]> {
  let content: string;
  try {
    const bytes = await readFile(file);
    content = bytes.length > 0 ? decodeText(bytes) : '';
  } catch (error) {
    throw new GristmillError('invalid', `${file}: ${hasCode(error, 'ENOENT') ? 'does not exist' : messageOf(error)}`);
  }
  const lines = content.split(/\r\n?|\n/).map((text, index) => ({
    text: text.trim(),
    refuse(problem: string): never {
      throw new GristmillError('invalid', `${file}, line ${index + 1}: ${problem}`);
    },
  }));
  return lines.filter(({ text }) => !/^([\s,;|"]*$|#|"?sep=)/i.test(text));
}

function parseQueries(lines: readonly Line[]): Map<string, string> {
  const queries = new Map<string, string>();
  const isJson = lines.some(({ text }) => text.startsWith('{'));
  const rows = isJson ? lines.map((line) => ({ line, cells: jsonQuery(line) })) : tableOf(lines);
  for (const { line, cells } of rows) {
    const [id, text] = cells;
    if (cells.length !== 2 || !id || !text) line.refuse('expected a query id and its text');
    if (queries.has(id)) line.refuse(`the query id "${id}" is used twice`);
    queries.set(id, text);
  }
  return queries;
}

function jsonQuery(line: Line): string[] {
  let members: Map<string, unknown>;
  try {
    members = new Map(Object.entries(JSON.parse(line.text)).map(([name, value]) => [name.toLowerCase(), value]));
  } catch (error) {
    line.refuse(`expected one JSON object on each line (${messageOf(error)})`);
  }
  const firstOf = (...names: string[]): string =>
    String(names.map((name) => members.get(name)).find((value) => value != null) ?? '').trim();
  return [firstOf('id', '_id', 'qid', 'query_id'), firstOf('text', 'query', 'question')];
}

/** Three columns, or TREC's four, whose second is unused. */
function parseJudgements(lines: readonly Line[]): Map<string, Set<string>> {
  const relevant = new Map<string, Set<string>>();
  for (const { line, cells } of tableOf(lines)) {
    const isTrec = cells.length === 4 && /^(Q?0|\d+)$/i.test(cells[1]);
    const [query, document, score, ...rest] = isTrec ? [cells[0], cells[2], cells[3]] : cells;
    if (!query || !document || !SCORE.test(score ?? '') || rest.length > 0) {
      line.refuse('expected a query id, a document id and a score, in that order');
    }
    if (Number(score.replace(',', '.')) > 0)
      relevant.set(query, (relevant.get(query) ?? new Set<string>()).add(document));
  }
  return relevant;
}

/** The rows below the header, if there is one. The last line shows the separator, as a title above may have none. */
function tableOf(lines: readonly Line[]): { line: Line; cells: string[] }[] {
  const last = lines.at(-1)?.text ?? '';
  const delimiter = last.includes('\t') ? '\t' : last.match(/[,;|]/)?.[0];
  const rows = lines.map((line) => {
    const cells = delimiter ? Papa.parse<string[]>(line.text, { delimiter }).data[0] : line.text.split(/\s+/);
    const trimmed = cells.map((cell) => cell.trim());
    return { line, cells: trimmed.slice(0, trimmed.findLastIndex(Boolean) + 1) };
  });
  const header = rows.findIndex(({ cells }) => cells.length > 1 && QUERY_HEADING.test(cells[0]));
  const isTitle = (at: number): boolean => rows[at].cells.length < rows[header].cells.length;
  if (header >= 0 && rows.slice(0, header).every((_, at) => isTitle(at))) {
    const names = rows[header].cells.join(' ');
    if (/(score|relevance|label|grade).*(doc|corpus)/i.test(names))
      rows[header].line.refuse('the score must be the last column');
    return rows.slice(header + 1);
  }
  return rows;
}
