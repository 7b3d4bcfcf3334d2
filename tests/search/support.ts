import { onTestFinished } from 'vitest';
import type { Entry, FieldValue, IndexDefinition } from '../../src/definitions/index-definition.js';
import { replaceEntries } from '../../src/search/index-writer.js';
import { type QueryEmbedder, Searcher, type SearchRequest } from '../../src/search/searcher.js';
import { createGeneration, type Generation } from '../../src/store/generations.js';
import { listSegments, type SegmentRow } from '../../src/store/segments.js';
import { openSqliteStore } from '../../src/store/sqlite/sqlite-store.js';
import type { Store } from '../../src/store/store.js';
import { temporaryFolder } from '../models/support.js';

export type Ranking = [key: string, score: number][];

export function entry(key: string, fields: Record<string, FieldValue>, vector?: Float32Array): Entry {
  return { key, fields: { id: key, ...fields }, vectors: vector ? { vector } : {} };
}

export function bestFirst([keyA, scoreA]: Ranking[number], [keyB, scoreB]: Ranking[number]): number {
  return scoreB - scoreA || (keyA < keyB ? -1 : 1);
}

export function keysOf(ranking: Ranking): string[] {
  return ranking.map(([key]) => key);
}

/** An index in a real store, with a searcher that stays warm, and a plain record of what it should hold. */
export class TestIndex {
  private readonly items = new Map<number, readonly Entry[]>();
  private readonly warm: Searcher;

  private constructor(
    private readonly store: Store,
    private readonly generation: Generation,
    private readonly embed: QueryEmbedder,
  ) {
    this.warm = this.newSearcher();
  }

  static async create(
    definition: IndexDefinition,
    entries: readonly Entry[] = [],
    embed: QueryEmbedder = () => Promise.reject(new Error('This index has no model')),
  ): Promise<TestIndex> {
    const store = await openSqliteStore(temporaryFolder());
    onTestFinished(() => store.close());
    const index = new TestIndex(store, await store.write((sql) => createGeneration(sql, definition, 'active')), embed);
    await index.commit(new Map(entries.map((one, item) => [item, [one]])));
    return index;
  }

  get entries(): Entry[] {
    return [...this.items.values()].flat();
  }

  async commit(changes: ReadonlyMap<number, readonly Entry[]>): Promise<void> {
    await this.store.write((sql) => replaceEntries(sql, this.generation, changes));
    for (const [item, entries] of changes) this.items.set(item, entries);
  }

  /** The same entries, written at once and in another order. */
  freshBuild(): Promise<TestIndex> {
    return TestIndex.create(this.generation.definition, this.entries.reverse(), this.embed);
  }

  newSearcher(): Searcher {
    return new Searcher(this.store, this.generation.definition.name, this.embed);
  }

  async search(request: SearchRequest, searcher: Searcher = this.warm): Promise<Ranking> {
    return (await searcher.search(request)).matches.map(({ key, score }) => [key, score]);
  }

  segments(): Promise<SegmentRow[]> {
    return this.store.read((sql) => listSegments(sql, this.generation.id));
  }
}

/** A seeded generator (mulberry32). */
export class Random {
  constructor(private state: number) {}

  fraction(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  pick<Value>(values: readonly Value[]): Value {
    return values[this.below(values.length)];
  }

  several<Value>(least: number, most: number, make: (at: number) => Value): Value[] {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, at) => make(at));
  }
}
