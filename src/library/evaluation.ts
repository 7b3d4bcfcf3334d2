import type { SearchMode } from '../definitions/query.js';
import { type Evaluation, evaluate } from '../search/evaluation/evaluate.js';
import { readTestCollection } from '../search/evaluation/test-collection.js';
import { missingIndexError } from '../search/searcher.js';
import { childPath } from '../sources/paths.js';
import { listOwners } from '../store/entries.js';
import { countEntries, listGenerations } from '../store/generations.js';
import { readOrigins } from '../store/ledger.js';
import type { Store } from '../store/store.js';
import { indexNameOf } from '../sync/ingest/options.js';
import { checkTop, type PassageSearch } from './search.js';

export interface EvaluateOptions {
  /** A file of queries: JSON Lines of `{id, text}`, or two columns. */
  queries: string;
  /** A file of judgements: query id, document id and score. A score above 0 means relevant. */
  qrels: string;
  index?: string;
  /** Where the measures are cut. Default 10. */
  top?: number;
  /** Default: every mode that the index allows. */
  mode?: SearchMode;
}

export async function evaluateIndex(
  store: Store,
  passages: PassageSearch,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const index = indexNameOf(options);
  const top = checkTop(options.top ?? 10);
  const collection = await readTestCollection(options.queries, options.qrels);
  const { files, vectors } = await store.read(async (sql) => {
    const [active] = await listGenerations(sql, index);
    if (!active) throw await missingIndexError(sql, index);
    return { files: await readOrigins(sql, await listOwners(sql, active.id)), ...(await countEntries(sql, active.id)) };
  });
  const allowed: SearchMode[] = vectors > 0 ? ['keyword', 'vector', 'hybrid'] : ['keyword'];
  return evaluate(
    collection,
    [...new Set(files.map(({ folder, name }) => childPath(folder, name)))],
    async (text, mode, depth) =>
      (await passages.search(text, { index, mode, top: depth })).hits.map((hit) => hit.source),
    options.mode ? [options.mode] : allowed,
    top,
  );
}
