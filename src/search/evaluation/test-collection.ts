import { GristmillError } from '../../definitions/errors.js';
import { lineError, readRecords } from './records.js';

export interface TestCollection {
  /** Text by id. */
  queries: Map<string, string>;
  /** The ids of the relevant documents, by query id. */
  relevant: Map<string, Set<string>>;
}

const QUERY_ID = ['queryid', 'qid', 'questionid', 'topicid', 'id', 'topic', 'query', 'question'];
const QUERY_TEXT = ['text', 'query', 'question', 'querytext'];
const DOCUMENT_ID = ['corpusid', 'docid', 'documentid', 'docno', 'doc', 'document', 'file', 'filename', 'path'];
const SCORE = ['score', 'relevance', 'rel', 'label', 'grade'];
const NUMBER = /^[-+]?\d+([.,]\d+)?(e[-+]?\d+)?$/i;

export async function readTestCollection(queriesFile: string, qrelsFile: string): Promise<TestCollection> {
  return { queries: await readQueries(queriesFile), relevant: await readJudgements(qrelsFile) };
}

async function readQueries(file: string): Promise<Map<string, string>> {
  const queries = new Map<string, string>();
  for (const { line, cells } of await readRecords(file, [QUERY_ID, QUERY_TEXT])) {
    const [id, text] = cells;
    if (cells.length !== 2 || !id || !text) throw lineError(file, line, unexpected('a query id and its text', cells));
    if (queries.has(id)) throw lineError(file, line, `the query id "${id}" is used twice`);
    queries.set(id, text);
  }
  if (queries.size === 0) throw new GristmillError('invalid', `${file}: holds no queries`);
  return queries;
}

/** Three columns, or TREC's four, whose second is unused. */
async function readJudgements(file: string): Promise<Map<string, Set<string>>> {
  const relevant = new Map<string, Set<string>>();
  for (const { line, cells } of await readRecords(file, [QUERY_ID, DOCUMENT_ID, SCORE])) {
    const isTrec = cells.length === 4 && /^(Q0|\d+)$/i.test(cells[1]);
    const [query, document, score = '', ...rest] = isTrec ? cells.toSpliced(1, 1) : cells;
    if (!query || !document || !NUMBER.test(score) || rest.length > 0) {
      throw lineError(file, line, unexpected('a query id, a document id and a score', cells));
    }
    if (Number(score.replace(',', '.')) > 0)
      relevant.set(query, (relevant.get(query) ?? new Set<string>()).add(document));
  }
  if (relevant.size === 0) throw new GristmillError('invalid', `${file}: holds no judgement with a score above 0`);
  return relevant;
}

function unexpected(expected: string, cells: readonly string[]): string {
  return `expected ${expected}, but found ${JSON.stringify(cells).slice(0, 200)}`;
}
