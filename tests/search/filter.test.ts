import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Entry, FieldValue, IndexDefinition } from '../../src/definitions/index-definition.js';
import { parseODataFilter } from '../../src/search/filter/odata.js';
import { entry, keysOf, Random, TestIndex } from './support.js';

const DEFINITION: IndexDefinition = {
  name: 'filters',
  fields: [
    { name: 'id', type: 'Edm.String', key: true, filterable: true },
    { name: 'text', type: 'Edm.String', searchable: true },
    { name: 'name', type: 'Edm.String', filterable: true },
    { name: 'page', type: 'Edm.Int32', filterable: true },
    { name: 'price', type: 'Edm.Double', filterable: true },
    { name: 'open', type: 'Edm.Boolean', filterable: true },
    { name: 'created', type: 'Edm.DateTimeOffset', filterable: true },
    { name: 'tags', type: 'Collection(Edm.String)', filterable: true },
  ],
};
const ENTRIES = [
  entry('a', {
    name: "O'Neil",
    page: 1,
    price: -1.5,
    open: true,
    created: '2024-05-01T00:00:00.000Z',
    tags: ['x', 'y'],
  }),
  entry('b', {
    name: 'rye, dark',
    page: 2,
    price: 1000,
    open: false,
    created: '2024-05-01T22:30:00.000Z',
    tags: ['x'],
  }),
  entry('c', { name: '', page: 0, price: 0, open: true, created: '1999-12-31T23:59:59.500Z', tags: [] }),
  entry('n', {}),
];

async function passing(index: TestIndex, filter: string): Promise<string[]> {
  return keysOf(await index.search({ query: { kind: 'all' }, filter: parseODataFilter(filter), top: 1000 }));
}

/** Each filter, with the keys that pass it. */
const CASES: Record<string, Record<string, string>> = {
  precedence: {
    'page eq 1 or page eq 2 and price eq 0': 'a',
    '(page eq 1 or page eq 0) and price eq 0': 'c',
    'not open and page eq 2': 'b',
    'not (open and page eq 1)': 'bcn',
    'not not open': 'ac',
    'true and not false': 'abcn',
    '1 lt page': 'b',
    '\t(page\nle 1)and(open)': 'ac',
  },
  nulls: {
    'page eq null': 'n',
    'null ne page': 'abc',
    'page ne 1': 'bcn',
    'page lt 1': 'c',
    'page ge 0': 'abc',
    'not (page ge 0)': 'n',
    "name eq ''": 'c',
    'not open': 'bn',
    'open eq false': 'b',
    'open ne false': 'acn',
    'open or true': 'abcn',
  },
  numbers: {
    'price eq -1.5': 'a',
    'price eq 1e3': 'b',
    'page gt 1.5': 'b',
    'price lt INF and price gt -INF': 'abc',
    'price eq NaN': '',
    'price ne NaN': 'abcn',
  },
  dates: {
    'created eq 2024-05-01': 'a',
    'created gt 2024-05-01T00:00:00Z': 'b',
    'created eq 2024-05-02T00:30+02:00': 'b',
    'created eq 1999-12-31T18:59:59.5000000-05:00': 'c',
    'created ne 2024-05-01': 'bcn',
    'created gt 0001-01-01T00:00:00Z': 'abc',
    'created lt 9999-12-31T23:59:59-08:00': 'abc',
  },
  strings: {
    "name eq 'O''Neil'": 'a',
    "name eq 'o''neil'": '',
    "name eq 'and' or name eq ')'": '',
    "name ge 'P'": 'b',
    "startswith(name, 'rye') or endswith(name, 'Neil')": 'ab',
    "not contains(name, 'e')": 'cn',
  },
  'search.in': {
    "search.in(id, 'a, b  n')": 'abn',
    "search.in(name, 'rye, dark')": '',
    "search.in(name, 'rye, dark|O''Neil', '|')": 'ab',
    "search.in(id, '')": '',
    "not search.in(name, 'O''Neil')": 'bcn',
    "search.in(id, 'a,b') eq false": 'cn',
    "search.in(id, 'a,b') ne false": 'ab',
    "true eq search.in(id, 'a,b')": 'ab',
  },
  collections: {
    'tags/any()': 'ab',
    'not tags/any()': 'cn',
    "tags/any(t: t eq 'y')": 'a',
    "tags/all(t: t ne 'y')": 'bcn',
    "tags/any(t: search.in(t, 'y,z') or t eq 'w')": 'a',
    "tags/all(name: not search.in(name, 'x'))": 'cn',
  },
};

test.each(Object.keys(CASES))('follows the rules for %s', async (topic) => {
  const index = await TestIndex.create(DEFINITION, ENTRIES);
  for (const [filter, keys] of Object.entries(CASES[topic])) {
    expect.soft((await passing(index, filter)).join(''), filter).toBe(keys);
  }
});

test('a refusal names the cause, and the character or the field', async () => {
  const index = await TestIndex.create(DEFINITION, ENTRIES);
  const refusals = {
    '': 'character 1: expected a field name, but found the end',
    'page = 1': 'character 6: compare with eq',
    'open && open': 'character 6: join conditions with "and" or "or"',
    'name eq "rye"': 'character 9: strings go in plain single quotes',
    'name eq ‘rye’': 'character 9: strings go in plain single quotes',
    "name eq 'O''Neil": 'character 9: this string is never closed',
    'name eq rye': 'character 9: expected a value',
    'page eq 1 AND open': 'character 11: expected "and", "or" or the end, but found "AND"',
    '(page eq 1': 'character 11: expected ")"',
    'page in (1, 2)': 'character 6: expected eq, ne',
    'not page gt 5': 'character 5: a comparison after "not" needs parentheses',
    not: 'character 4: expected a field name',
    'created eq 2023-02-29': 'character 12: 2023-02-29 is not a date',
    'created eq 2023-13-01': 'character 12: 2023-13-01 is not a date',
    "search.ismatch('rye')": 'character 1: search.ismatch is not supported',
    "search.in(id, 'a') gt true": 'character 23: a function can be compared only with true or false',
    'tags/all()': 'character 10: expected a field name',
    "text eq 'a'": '"text" is not a filterable field; those are id, name, page',
    "Name eq 'a'": '"Name" is not a filterable field',
    "created gt '2024-05-01'": 'holds a date, and cannot be compared with a string; write a date without quotes',
    'name eq 1': '"name" holds a string, and cannot be compared with a number',
    'page gt null': 'null can be compared only with eq or ne',
    "tags eq 'x'": '"tags" is a collection; test it as in tags/any(',
    'name/any()': '"name" is not a collection',
    'tags/any(t: page eq 1)': 'only "t" can be used inside any, not "page"',
    "search.in(page, '1')": '"page" is not a string',
  };
  for (const [filter, message] of Object.entries(refusals)) {
    const refusal = await passing(index, filter).catch((error) => error);
    expect.soft(refusal, filter).toMatchObject({ code: 'invalid', message: expect.stringContaining(message) });
  }
});

test('refuses what is too long, too deep or too many, and takes a long list', async () => {
  const conditions = (count: number): string => Array(count).fill('page eq 1').join(' or ');
  expect(() => parseODataFilter(`name eq '${'x'.repeat(1e6)}'`)).toThrow('at most 1000000 characters');
  expect(() => parseODataFilter('('.repeat(100_000))).toThrow('character 101: a filter may nest at most 100 deep');
  expect(() => parseODataFilter('not '.repeat(100_000))).toThrow('nest at most 100 deep');
  expect(() => parseODataFilter('tags/any(t: '.repeat(1000))).toThrow('nest at most 100 deep');
  expect(() => parseODataFilter(`name eq '${"''".repeat(400_000)}`)).toThrow('never closed');
  expect(() => parseODataFilter(conditions(1001))).toThrow('at most 1000 conditions');

  const index = await TestIndex.create(DEFINITION, ENTRIES);
  expect(await passing(index, conditions(1000))).toEqual(['a']);
  expect(await passing(index, `search.in(id, '${Array.from({ length: 100_000 }, (_, at) => at)},b')`)).toEqual(['b']);
});

test('any run of tokens is parsed or refused', () => {
  const tokens = "( ) , : / ' 'a' not and or eq lt page any all search.in null true 1 - 2024-05-01 T 😀".split(' ');
  const property = fc.property(fc.array(fc.constantFrom(...tokens), { maxLength: 8 }), (parts) => {
    try {
      parseODataFilter(parts.join(' '));
    } catch (error) {
      expect(String(error)).toMatch(/^GristmillError: Invalid filter at character \d+: /);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

interface Model {
  text: string;
  /** How tightly the text holds together: `or` 0, `and` 1, a comparison 2, the rest 3. */
  binding: number;
  passes(fields: Entry['fields']): boolean;
}

const VALUES: Record<string, FieldValue[]> = {
  name: ['', 'a', 'B', "o'n", 'é'],
  page: [-1, 0, 2, 10],
  created: ['1969-07-20T20:17:00.000Z', '2024-05-01T00:00:00.000Z', '2024-05-01T00:00:00.001Z'],
};
const SIGNS = { eq: [0], ne: [-1, 1], lt: [-1], le: [-1, 0], gt: [1], ge: [0, 1] };

const comparison = fc
  .tuple(fc.constantFrom(...Object.keys(VALUES)), fc.constantFrom(...Object.entries(SIGNS)), fc.nat())
  .map(([field, [operator, signs], choice]): Model => {
    const value = VALUES[field][choice % VALUES[field].length]!;
    return {
      text: `${field} ${operator} ${field === 'name' ? `'${String(value).replace("'", "''")}'` : value}`,
      binding: 2,
      passes: ({ [field]: own }) =>
        own === null ? operator === 'ne' : signs.includes(Number(own > value) - Number(own < value)),
    };
  });
const simple = fc.constantFrom<Model>(
  { text: 'open', binding: 3, passes: ({ open }) => open === true },
  { text: 'name eq null', binding: 2, passes: ({ name }) => name === null },
  { text: "search.in(name, 'a, é')", binding: 3, passes: ({ name }) => name === 'a' || name === 'é' },
  { text: "tags/any(t: t eq 'x')", binding: 3, passes: ({ tags }) => String(tags).includes('x') },
  { text: "tags/all(t: t ne 'y')", binding: 3, passes: ({ tags }) => !String(tags).includes('y') },
);
const operand = ({ text, binding }: Model, needed: number): string => (binding < needed ? `(${text})` : text);
const { model } = fc.letrec<{ model: Model }>((tie) => ({
  model: fc.oneof(
    { maxDepth: 4 },
    comparison,
    simple,
    tie('model').map((a): Model => ({ text: `not ${operand(a, 3)}`, binding: 3, passes: (row) => !a.passes(row) })),
    fc.tuple(tie('model'), tie('model'), fc.nat(1)).map(
      ([a, b, binding]): Model => ({
        text: `${operand(a, binding)} ${binding ? 'and' : 'or'} ${operand(b, binding)}`,
        binding,
        passes: (row) => (binding ? a.passes(row) && b.passes(row) : a.passes(row) || b.passes(row)),
      }),
    ),
  ),
}));

test('random filters agree with a plain model, over segments with deletions', async () => {
  const random = new Random(1);
  const choices = { ...VALUES, open: [true, false], tags: [[], ['x'], ['y'], ['x', 'y']] };
  const randomFields = () =>
    Object.fromEntries(Object.entries(choices).map(([name, values]) => [name, random.pick([null, ...values])]));
  const index = await TestIndex.create(DEFINITION);
  for (let commit = 0; commit < 4; commit++) {
    const items = random.several(20, 20, () => random.below(100));
    await index.commit(new Map(items.map((item) => [item, [entry(`k${item}`, randomFields())]])));
  }
  const property = fc.asyncProperty(model, async ({ text, passes }) => {
    const expected = index.entries.filter(({ fields }) => passes(fields)).map(({ key }) => key);
    expect(await passing(index, text), text).toEqual(expected.sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
