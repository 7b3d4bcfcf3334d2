import { vectorFieldOf } from '../definitions/index-definition.js';
import { IndexView } from '../search/index-view.js';
import { countEntries, type Generation, listGenerations } from '../store/generations.js';
import { indexerOf } from '../store/jobs.js';
import { countBuilt, countRows, generationsIn, type LedgerCounts } from '../store/ledger.js';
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
  /** Those that have documents in it. */
  indexers: ({ name: string } & LedgerCounts)[];
}

export async function readStatus(sql: Sql, only?: string): Promise<IndexStatus[]> {
  const generations = await listGenerations(sql, only);
  const modelOf = (generation?: Generation): string | null =>
    (generation && vectorFieldOf(generation.definition)?.model?.reference) ?? null;
  const built = await countBuilt(sql);
  const indexes: IndexStatus[] = [];
  for (const active of generations.filter(({ state }) => state === 'active')) {
    const { name } = active.definition;
    const { entries, vectors } = await countEntries(sql, active.id);
    const sources: IndexStatus['sources'] = [];
    for (const { path, include, exclude } of await listSources(sql, name)) {
      sources.push({ path, include, exclude, ...(await countRows(sql, name, path)) });
    }
    const ids = generations.filter(({ definition }) => definition.name === name).map(({ id }) => id);
    const writers = built.filter((one) => generationsIn(one.generations).some((id) => ids.includes(id)));
    const totals = await countRows(sql, name);
    const indexers: IndexStatus['indexers'] = [];
    for (const pipeline of new Set(writers.map((one) => one.pipeline).filter(indexerOf))) {
      const counts = await countRows(sql, pipeline);
      indexers.push({ name: indexerOf(pipeline) as string, ...counts });
      for (const count of ['documents', 'skipped', 'failed'] as const) totals[count] += counts[count];
    }
    indexes.push({
      name,
      ...totals,
      chunks: entries,
      vectors,
      model: modelOf(active),
      nextModel: modelOf(generations.find(({ state, definition }) => state === 'building' && definition.name === name)),
      languages: Object.fromEntries(await (await IndexView.open(sql, active)).languages(sql)),
      sources,
      indexers,
    });
  }
  return indexes;
}
