import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { IndexDefinition } from '../../src/definitions/index-definition.js';
import { parseODataFilter } from '../../src/search/filter/odata.js';
import { Project } from '../support/definitions.js';
import { entry, keysOf, TestIndex } from './support.js';

const text = (name: string, rest: object = {}) => ({ name, type: 'Edm.String', ...rest });
const HOTELS = [
  {
    id: 'a',
    HotelName: 'Old Mill',
    Description: 'A quiet house beside the river, with a garden.',
    Address: { City: 'Bath', Code: 'secret' },
    Rooms: [{ View: 'Overlooks the weir' }, { View: 'Courtyard' }],
    Floors: [1, 2],
    Serial: '9007199254740993',
    Ratio: 'INF',
    pageNumber: 3,
    vector: [3, 4],
  },
  {
    id: 'b',
    Description: 'Rooms above the station.',
    Address: { City: 'York' },
    Floors: [7],
    Serial: '9007199254740992',
  },
  { id: 'c', Serial: 5, Ratio: 'NaN' },
];

async function hotels() {
  const project = await Project.open(
    {
      configuration: { parsingMode: 'jsonArray' },
      fields: {
        HotelName: 'Edm.String',
        Description: 'Edm.String',
        Address: { type: 'Edm.ComplexType', fields: [text('City'), text('Code', { retrievable: false })] },
        Rooms: { type: 'Collection(Edm.ComplexType)', fields: [text('View')] },
        Floors: 'Collection(Edm.Int32)',
        Serial: 'Edm.Int64',
        Ratio: 'Edm.Double',
        Place: 'Edm.GeographyPoint',
        pageNumber: 'Edm.Int32',
        vector: { type: 'Collection(Edm.Single)', dimensions: 2, searchable: true },
      },
    },
    { 'hotels.json': JSON.stringify(HOTELS) },
  );
  expect(await project.run()).toMatchObject({ added: 3, errors: [] });
  const search = async (query: string, options: object = {}) =>
    (await project.mill.search(query, { index: 'items', ...options })).hits;
  return { project, search };
}

test('a hit takes its source, title, text and page from what fits best', async () => {
  const { project, search } = await hotels();
  const source = join(project.docs, 'hotels.json');
  expect(await search('*')).toMatchObject([
    { source, title: 'Old Mill', text: HOTELS[0].Description, page: 3 },
    { source, title: 'hotels.json', text: HOTELS[1].Description, page: null },
    { text: '', fields: { Address: null, Rooms: [], Floors: [] } },
  ]);
  const [hit] = await search('weirs', { highlight: true });
  expect(hit).toMatchObject({ id: 'a', text: 'Overlooks the weir', highlights: [{ start: 14, end: 18 }] });
  expect(hit.fields.Address).toEqual({ City: 'Bath' });
  expect(hit.fields).not.toHaveProperty('vector');
  expect(await search('secret')).toMatchObject([{ id: 'a', text: HOTELS[0].Description }]);
  expect(await search('7')).toEqual([]);
  await expect(search('river', { mode: 'vector' })).rejects.toThrow('Search it by keyword');
  const { stdout } = await project.cli(['search', 'river', '--index', 'items']);
  expect(stdout).toMatch(/^1\. docs.hotels\.json, page 3 {2}Old Mill, id a {2}\d.*\n {3}A quiet house/);
});

test('filters reach subfields and collections of any scalar, and refuse the rest by name', async () => {
  const { search } = await hotels();
  const passing = {
    "Address/City eq 'Bath'": 'a',
    "'Bath' ne Address/City": 'bc',
    "search.in(Address/City, 'York, Hull')": 'b',
    'Floors/any(f: f gt 1 and f lt 7)': 'a',
    'Floors/all(f: f ge 2)': 'bc',
    'Serial eq 9007199254740993': 'a',
    'Serial lt 9007199254740993': 'bc',
    'Ratio gt 1e300': 'a',
    'Ratio eq NaN': 'c',
  };
  for (const [filter, keys] of Object.entries(passing)) {
    expect((await search('*', { filter })).map(({ id }) => id).join(''), filter).toBe(keys);
  }
  const refused = {
    "Rooms/any(r: r/View eq 'x')": '"Rooms" is a collection of complex values',
    "Rooms/View eq 'x'": '"Rooms" is a collection of complex values',
    'Address eq null': 'test a subfield, such as Address/City',
    "Address/Town eq 'x'": '"Address/Town" is not a filterable field',
    'Place eq null': '"Place" holds geography',
    "geo.distance(Place, geography'POINT(-2.3 51.4)') le 5": 'geo.distance is not supported',
    "Floors/any(f: f eq 'x')": 'holds a number',
  };
  for (const [filter, message] of Object.entries(refused))
    await expect(search('*', { filter })).rejects.toThrow(message);
});

const KEY = { name: 'id', type: 'Edm.String', key: true } as const;

test('a query is padded for the first vector field that has a model', async () => {
  const type = 'Collection(Edm.Single)';
  const model = { reference: 'm', identity: 'm', dimensions: 2, details: {} };
  const definition: IndexDefinition = {
    name: 'padded',
    fields: [KEY, { name: 'given', type, dimensions: 3 }, { name: 'vector', type, dimensions: 20, model }],
  };
  const along = (axis: number) => new Float32Array(20).fill(1, axis, axis + 1);
  const entries = [entry('a', {}, along(0)), entry('b', {}, along(1))];
  const index = await TestIndex.create(definition, entries, async () => Float32Array.of(0, 1));
  expect(await index.search({ query: { kind: 'words', text: 'x' }, mode: 'vector', top: 5 })).toEqual([
    ['b', 1],
    ['a', 0.5],
  ]);
});

test('filters and key order hold across long values, column pages, merges and deletions', async () => {
  const fields = [KEY, { name: 'note', type: 'Edm.String', filterable: true } as const];
  const index = await TestIndex.create({ name: 'long', fields });
  const noteOf = (item: number) => `${item % 7} ${item} `.padEnd(item % 10 === 0 ? 400 : 250, 'n');
  const keyOf = (item: number) => String((item * 7919) % 10_007).padEnd(300, 'k');
  for (let commit = 0; commit < 10; commit++) {
    const items = Array.from({ length: 800 }, (_, at) => commit * 800 + at);
    await index.commit(new Map(items.map((item) => [item, [entry(keyOf(item), { note: noteOf(item) })]])));
  }
  expect(await index.segments()).toHaveLength(1);
  const cases: [string, (note: string) => boolean][] = [
    ["startswith(note, '3 ')", (note) => note.startsWith('3 ')],
    [`note eq '${noteOf(7990)}' or note eq '${noteOf(7991)}'`, (note) => / 799[01] /.test(note)],
    ["note ne 'x' and not (note lt '6')", (note) => note >= '6'],
  ];
  // The second round of deletions makes the segment worth rewriting.
  for (const deleted of [100, 3000]) {
    await index.commit(new Map(Array.from({ length: deleted }, (_, at) => [at * 2, []])));
    for (const [filter, passes] of cases) {
      const expected = index.entries.filter(({ fields }) => passes(fields.note as string)).map(({ key }) => key);
      const found = await index.search({ query: { kind: 'all' }, filter: parseODataFilter(filter), top: 150 });
      expect(keysOf(found)).toEqual(expected.sort().slice(0, 150));
    }
  }
});
