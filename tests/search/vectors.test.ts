import { describe, expect, test } from 'vitest';
import type { Entry, IndexDefinition } from '../../src/definitions/index-definition.js';
import type { SearchMode } from '../../src/definitions/query.js';
import { parseODataFilter } from '../../src/search/filter/odata.js';
import type { SearchRequest } from '../../src/search/searcher.js';
import { dot } from '../models/support.js';
import { bestFirst, entry, keysOf, Random, type Ranking, TestIndex } from './support.js';

/** The text of a query is the name of its vector. */
function createIndex(entries: Entry[], queries: Record<string, Float32Array>): Promise<TestIndex> {
  const dimensions = Object.values(queries)[0].length;
  const definition: IndexDefinition = {
    name: 'vectors',
    fields: [
      { name: 'id', type: 'Edm.String', key: true },
      { name: 'text', type: 'Edm.String', searchable: true },
      { name: 'group', type: 'Edm.Int32', filterable: true },
      {
        name: 'vector',
        type: 'Collection(Edm.Single)',
        model: { reference: '', identity: '', dimensions, details: {} },
      },
    ],
  };
  return TestIndex.create(definition, entries, async (_model, text) => queries[text]);
}

function request(text: string, top: number, mode?: SearchMode, filter?: string): SearchRequest {
  return { query: { kind: 'words', text }, top, mode, filter: filter ? parseODataFilter(filter) : undefined };
}

function unit(values: number[]): Float32Array {
  const length = Math.hypot(...values);
  return Float32Array.from(values, (value) => value / length);
}

/** Like a model's vectors, these share an offset and gather by topic. */
function clustered(random: Random, dimensions: number): () => Float32Array {
  const noise = (): number[] => Array.from({ length: dimensions }, () => random.fraction() - random.fraction());
  const offset = noise();
  const topics = Array.from({ length: 4 }, noise);
  return () => {
    const topic = random.pick(topics);
    return unit(noise().map((value, at) => value + topic[at] + offset[at] / 2));
  };
}

function nearest(entries: readonly Entry[], query: Float32Array, top: number): Ranking {
  return entries
    .flatMap(({ key, vectors: { vector } }): Ranking => (vector ? [[key, 1 / (2 - dot(query, vector))]] : []))
    .sort(bestFirst)
    .slice(0, top);
}

describe('vector search', () => {
  test.each([3, 20, 64])('is exact on a small index of %i dimensions, through any changes', async (dimensions) => {
    const random = new Random(dimensions);
    const nextVector = clustered(random, dimensions);
    const [query, repeated] = [nextVector(), nextVector()];
    const index = await createIndex([], { query });
    for (let commit = 0; commit < 15; commit++) {
      const chunksOf = (item: number): Entry[] =>
        random.several(0, 4, (chunk) =>
          entry(
            `${item}_${chunk}`,
            { group: item % 5 },
            random.pick([nextVector(), nextVector(), repeated, undefined]),
          ),
        );
      const items = random.several(1, 80, () => random.below(200));
      await index.commit(new Map(items.map((item) => [item, chunksOf(item)])));
      for (const top of [1, 10, 1000]) {
        expect(await index.search(request('query', top, 'vector'))).toEqual(nearest(index.entries, query, top));
      }
      const group = index.entries.filter(({ fields }) => fields.group === 2);
      const filtered = request('query', 10, 'vector', 'group eq 2');
      expect(await index.search(filtered, index.newSearcher())).toEqual(nearest(group, query, 10));
    }
  });

  test('past the exact limit, finds nearly all neighbours, and the same as a fresh build', async () => {
    const random = new Random(7);
    const nextVector = clustered(random, 96);
    const queries = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`q${at}`, nextVector()]));
    const make = (item: number): Entry => entry(`k${item}`, { text: `q${item % 40}`, group: item % 500 }, nextVector());
    const index = await createIndex(
      Array.from({ length: 10_000 }, (_, item) => make(item)),
      queries,
    );
    const best = keysOf(await index.search(request('q0', 10, 'vector'))).map((key) => Number(key.slice(1)));
    await index.commit(
      new Map(random.several(500, 500, () => random.below(10_000)).map((item) => [item, [make(item)]])),
    );
    await index.commit(new Map(best.map((item) => [item, []])));
    const [{ entries }, fresh] = [index, await index.freshBuild()];

    let recalled = 0;
    for (const [name, query] of Object.entries(queries)) {
      const truth = new Map(nearest(entries, query, entries.length));
      const found = await index.search(request(name, 10, 'vector'));
      for (const [key, score] of found) expect(score).toBe(truth.get(key));
      recalled += [...truth.keys()].slice(0, 10).filter((key) => keysOf(found).includes(key)).length;
      expect(await fresh.search(request(name, 10, 'vector'))).toEqual(found);
      expect(await fresh.search(request(name, 10))).toEqual(await index.search(request(name, 10)));
    }
    expect(recalled / 120).toBeGreaterThanOrEqual(0.97);

    const group = entries.filter(({ fields }) => fields.group === 9);
    expect(await index.search(request('q1', 50, 'vector', 'group eq 9'))).toEqual(nearest(group, queries.q1, 50));
    expect(await index.search(request('q1', 20_000, 'vector'))).toHaveLength(entries.length);
  });

  test('past the exact limit, equal vectors come by key', async () => {
    const same = unit([1, -2, 3]);
    const entries = Array.from({ length: 4100 }, (_, at) => entry(`k${9999 - at}`, {}, same));
    const index = await createIndex(entries, { same });
    expect(keysOf(await index.search(request('same', 2, 'vector')))).toEqual(['k5900', 'k5901']);
  });
});

describe('hybrid search', () => {
  const atCosine = (cosine: number): Float32Array => unit([cosine, Math.sqrt(1 - cosine ** 2)]);
  const entries = [
    entry('both', { text: 'rye bread', group: 1 }, atCosine(0.7)),
    entry('meaning', { text: 'dark loaf', group: 1 }, atCosine(0.9)),
    entry('words', { text: 'rye whiskey', group: 2 }, atCosine(0.2)),
    entry('neither', { text: 'tax law', group: 2 }, atCosine(0.1)),
    entry('no vector', { text: 'rye field', group: 3 }),
  ];
  const search = async (text: string, filter?: string): Promise<Ranking> => {
    const index = await createIndex(entries, { [text]: atCosine(1) });
    const found = await index.search(request(text, 10, undefined, filter));
    return found.map(([key, score]) => [key, Number(score.toFixed(3))]);
  };

  test('is the default, and takes the mean of the two scaled scores', async () => {
    // Cosines are scaled from 0.1 to 0.9, and the three keyword hits tie at 1.
    expect(await search('rye')).toEqual([
      ['both', expect.closeTo(0.875)],
      ['words', expect.closeTo(0.5625)],
      ['no vector', 0.5],
      ['meaning', 0.5],
      ['neither', 0.003],
    ]);
  });

  test('orders even the farthest passages by meaning', async () => {
    const many = Array.from({ length: 300 }, (_, at) =>
      entry(`e${at}`, { text: 'oats', group: 1 }, atCosine(at / 300)),
    );
    const index = await createIndex(many, { rye: atCosine(1) });
    expect(keysOf(await index.search(request('rye', 300, 'hybrid')))).toEqual(many.map(({ key }) => key).reverse());
  });

  test('does not let one chance word bury the answer', async () => {
    expect((await search('schwarzes Brot aus Roggen whiskey'))[0]).toEqual(['meaning', 0.5]);
  });

  test.each(['Roggenbrot', '?!'])('ranks by meaning when no word of "%s" matches', async (text) => {
    expect(keysOf(await search(text))).toEqual(['meaning', 'both', 'words', 'neither']);
  });

  test('filters both sides, down to one entry or none', async () => {
    expect(keysOf(await search('rye', 'group eq 2'))).toEqual(['words', 'neither']);
    expect(await search('rye', 'group eq 3')).toEqual([['no vector', 0.5]]);
    expect(await search('rye', 'group eq 4')).toEqual([]);
  });
});
