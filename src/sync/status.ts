import { vectorFieldOf } from '../definitions/index-definition.js';
import { IndexView } from '../search/index-view.js';
import { countEntries, type Generation, listGenerations } from '../store/generations.js';
import { countRows, type LedgerCounts } from '../store/ledger.js';
import { listSources, type SourceRow } from '../store/sources.js';
import type { Sql } from '../store/store.js';

/** `failed` counts files whose latest attempt failed. Those with an earlier version are among `documents` too. */
export interface IndexStatus extends LedgerCounts {
  name: string;
  chunks: number;
  /** Chunks that have a vector. */
  vectors: number;
  model: string | null;
  /** The model that an unfinished change will switch to. */
  nextModel: string | null;
  /** Chunks by ISO 639-1 code. */
  languages: Record<string, number>;
  sources: (Pick<SourceRow, 'path' | 'include' | 'exclude'> & LedgerCounts)[];
}

export async function readStatus(sql: Sql, only?: string): Promise<IndexStatus[]> {
  const generations = await listGenerations(sql, only);
  const modelOf = (generation?: Generation): string | null =>
    (generation && vectorFieldOf(generation.definition)?.model?.reference) ?? null;
  const indexes: IndexStatus[] = [];
  for (const active of generations.filter(({ state }) => state === 'active')) {
    const { name } = active.definition;
    const { entries, vectors } = await countEntries(sql, active.id);
    const sources: IndexStatus['sources'] = [];
    for (const { path, include, exclude } of await listSources(sql, name)) {
      sources.push({ path, include, exclude, ...(await countRows(sql, name, path)) });
    }
    indexes.push({
      name,
      ...(await countRows(sql, name)),
      chunks: entries,
      vectors,
      model: modelOf(active),
      nextModel: modelOf(generations.find(({ state, definition }) => state === 'building' && definition.name === name)),
      languages: Object.fromEntries(await (await IndexView.open(sql, active)).languages(sql)),
      sources,
    });
  }
  return indexes;
}
