import { expect, test } from 'vitest';
import type { Entry, IndexDefinition } from '../../src/definitions/index-definition.js';
import type { TextQuery } from '../../src/definitions/query.js';
import { parseODataFilter } from '../../src/search/filter/odata.js';
import type { SearchRequest } from '../../src/search/searcher.js';
import { plainBm25 } from './plain-bm25.js';
import { bestFirst, entry, keysOf, Random, type Ranking, TestIndex } from './support.js';

const DEFINITION: IndexDefinition = {
  name: 'texts',
  fields: [
    { name: 'id', type: 'Edm.String', key: true },
    { name: 'text', type: 'Edm.String', searchable: true },
    { name: 'title', type: 'Edm.String', searchable: true },
    { name: 'headings', type: 'Collection(Edm.String)', searchable: true },
    { name: 'language', type: 'Edm.String', filterable: true },
    { name: 'page', type: 'Edm.Int32', filterable: true },
  ],
  languageField: 'language',
  weights: { title: 0.3, headings: 0.5 },
};
const LANGUAGES = ['en', 'en', 'de', 'de', 'fr', 'ru', 'ja', null];
const WORDS = `the of und le mill mills milling Grain grains Haus Häuser été ete aimée книга книги 東京 京都 東 東京都庁
  タワー 𠮷野家 서울에서 42 constructor __proto__`.split(/\s+/);
const FILTERS: [string | undefined, (entry: Entry) => boolean][] = [
  [undefined, () => true],
  ['page ge 3', ({ fields }) => (fields.page as number) >= 3],
  ["language ne 'de' and page eq 1", ({ fields }) => fields.language !== 'de' && fields.page === 1],
];

function randomText(random: Random, least: number, most: number): string {
  // The numbered words are many enough to fill several term blocks.
  return random.several(least, most, () => (random.below(4) ? random.pick(WORDS) : `w${random.below(900)}`)).join(' ');
}

function randomEntries(random: Random, item: number): Entry[] {
  const title = random.below(3) ? randomText(random, 0, 3) : null;
  return random.several(0, 4, (chunk) =>
    entry(`${item}_${chunk}`, {
      title,
      text: randomText(random, 0, random.pick([2, 10, 40])),
      headings: random.several(0, 2, () => randomText(random, 1, 3)),
      language: random.pick(LANGUAGES),
      page: random.pick([null, 1, 2, 3, 4]),
    }),
  );
}

/** Sums in another order differ in their last bits. */
function rounded(ranking: Ranking): Ranking {
  return ranking.map(([key, score]) => [key, Number(score.toFixed(9))]);
}

async function checkRandomQuery(index: TestIndex, random: Random): Promise<[SearchRequest, Ranking]> {
  const query: TextQuery = { kind: random.pick(['words', 'phrase'] as const), text: randomText(random, 1, 3) };
  const [filter, passes] = random.pick(FILTERS);
  const request = { query, filter: filter ? parseODataFilter(filter) : undefined, top: Number.POSITIVE_INFINITY };
  const expected = [...plainBm25(DEFINITION, index.entries, query)]
    .filter(([one]) => passes(one))
    .map(([{ key }, score]): Ranking[number] => [key, score]);

  const found = await index.search(request);
  expect(rounded(found).sort(bestFirst), JSON.stringify(request)).toEqual(rounded(expected).sort(bestFirst));
  expect(found).toEqual(found.toSorted(bestFirst));
  for (const top of [1, 3, 20]) expect(await index.search({ ...request, top })).toEqual(found.slice(0, top));
  expect(await index.search(request, index.newSearcher())).toEqual(found);
  return [request, found];
}

test.each([1, 2])('history %i ranks as plain BM25 does, and exactly as a fresh build', async (seed) => {
  const random = new Random(seed);
  const index = await TestIndex.create(DEFINITION);
  const seen = { tombstones: 0, merges: 0, words: 0, phrase: 0, all: 0 };
  for (let commit = 1; commit <= 50; commit++) {
    const before = await index.segments();
    const items = random.several(1, random.pick([2, 4, 25]), () => random.below(120));
    await index.commit(new Map(items.map((item) => [item, random.below(4) ? randomEntries(random, item) : []])));
    const after = await index.segments();
    if (after.some(({ live, size }) => live < size)) seen.tombstones++;
    if (after.length < before.length - 5) seen.merges++;

    const fresh = commit % 25 === 0 ? await index.freshBuild() : undefined;
    for (let left = fresh ? 20 : 2; left > 0; left--) {
      const [request, found] = await checkRandomQuery(index, random);
      if (fresh) expect(await fresh.search(request)).toEqual(found);
      if (found.length > 0) seen[request.query.kind]++;
    }
    const listed = await index.search({ query: { kind: 'all' }, top: 1000 });
    expect(keysOf(listed)).toEqual(index.entries.map(({ key }) => key).sort());
  }
  // The history must have reached what it is meant to test.
  expect(Math.min(seen.tombstones, seen.words, seen.phrase)).toBeGreaterThan(10);
  expect(seen.merges).toBeGreaterThan(0);
});

test('scores a worked example', async () => {
  const texts = ['rye rye oat', 'rye', 'barley oat'];
  const index = await TestIndex.create(
    DEFINITION,
    texts.map((text, at) => entry(`k${at}`, { text })),
  );
  // Two of three entries hold the word, and the average length is 2.
  const idf = Math.log(1 + 1.5 / 2.5);
  expect(await index.search({ query: { kind: 'words', text: 'rye' }, top: 10 })).toEqual([
    ['k1', expect.closeTo((idf * 2.2) / 1.75, 12)],
    ['k0', expect.closeTo((idf * 4.4) / 3.65, 12)],
  ]);
});

test('long postings, far positions and many ties survive a merge', async () => {
  const entries = Array.from({ length: 12_000 }, (_, at) => entry(`k${99_999 - at}`, { text: 'rye oat' }));
  const long = entry('long', { text: `${'rye '.repeat(20_000)}spelt` });
  const index = await TestIndex.create(DEFINITION, [...entries, long]);
  await index.commit(new Map(Array.from({ length: 1000 }, (_, at) => [11_999 - at, []])));
  expect((await index.segments()).map(({ size }) => size)).toEqual([10_000, 1001]);

  const find = async (text: string, top: number) =>
    keysOf(await index.search({ query: { kind: 'phrase', text }, top }));
  expect(await find('rye rye spelt', 5)).toEqual(['long']);
  expect(await find('rye oat', 2)).toEqual(['k89000', 'k89001']);
  expect(await find('oat', 1e9)).toHaveLength(11_000);
});

test('an emptied index finds nothing, keeps no segment, and can be filled again', async () => {
  const index = await TestIndex.create(DEFINITION, [entry('a', { text: 'rye' })]);
  const request: SearchRequest = { query: { kind: 'words', text: 'rye' }, top: 10 };
  const before = await index.search(request);
  await index.commit(new Map([[0, []]]));
  expect([await index.search(request), await index.segments()]).toEqual([[], []]);
  await index.commit(new Map([[0, [entry('a', { text: 'rye' })]]]));
  expect(await index.search(request)).toEqual(before);
});
