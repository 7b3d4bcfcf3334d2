import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Cracker } from '../../src/crack/cracker.js';
import { parseOne } from '../../src/crack/parsing/parse.js';
import { Project } from '../support/definitions.js';
import { documentsOf, outcomesOf } from './support.js';

const ARRAY = { parsingMode: 'jsonArray' } as const;
const LINES = { parsingMode: 'jsonLines' } as const;

async function single(text: string, documentRoot?: string) {
  const file = { name: 'a.json', bytes: Buffer.from(text) };
  return (await parseOne({ parsingMode: 'json', documentRoot }, file, new Cracker())).values;
}

test('any objects are read back from an array or from lines, however the bytes arrive', async () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\{}[],:\n é😀') });
  const value = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      tricky,
      fc.integer(),
      fc.constant(null),
      fc.array(tie('any'), { maxLength: 3 }),
      tie('object'),
    ),
    object: fc.dictionary(tricky, tie('any'), { maxKeys: 3, noNullPrototype: true }),
  }));
  const [objects, indent, size] = [fc.array(value.object), fc.nat(2), fc.integer({ min: 1, max: 30 })];
  const property = fc.asyncProperty(objects, value.any, indent, size, async (list, other, space, size) => {
    const nested = JSON.stringify({ before: other, 'a/b': [other, { list }], after: other }, null, space);
    expect(await outcomesOf({ ...ARRAY, documentRoot: '/a~1b/1/list' }, nested, { size })).toEqual(list);
    expect(await outcomesOf(LINES, list.map((one) => JSON.stringify(one)).join('\r\n'), { size })).toEqual(list);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('long integers keep their digits, and __proto__ is a name like any other', async () => {
  const text = '{"id":12345678901234567890,"n":[9007199254740991,1e20,1e999],"__proto__":{"x":1}}';
  const expected =
    '{"id":"12345678901234567890","n":[9007199254740991,100000000000000000000,"1e999"],"__proto__":{"x":1}}';
  expect(JSON.stringify(await outcomesOf(LINES, text))).toBe(`[${expected}]`);
  expect(JSON.stringify(await outcomesOf(ARRAY, `[${text}]`))).toBe(`[${expected}]`);
  const values = await single(text);
  expect([values.id, values.x]).toEqual(['12345678901234567890', undefined]);
});

describe('jsonArray', () => {
  test.each([
    ['a bad value', '{"a":nope}'],
    ['a stray quote', '{"a":"x"y"}'],
    ['a missing brace', '{"a":1'],
    ['no object', '7'],
    ['too many levels', `{"a":${'['.repeat(200)}${']'.repeat(200)}}`],
    ['too much text', `{"a":"${'x'.repeat(16_000_000)}"}`],
  ])('an element with %s fails alone', async (_name, bad) => {
    expect(await outcomesOf(ARRAY, `[\n{"a":1},\n${bad},\n{"a":3},\n]`)).toEqual([
      { a: 1 },
      expect.stringMatching(/^element 2 on line 3: it is/),
      { a: 3 },
    ]);
  });

  test.each([
    ['[{"a":1},{"a"', undefined, 'cut short'],
    ['[{"a":1}]\n[{"a":2}]', undefined, 'more text follows the end of the JSON, on line 2'],
    ['{"value":[]}', undefined, 'documentRoot'],
    ['{"count":0,"value":[]}', '/Value', 'there is no "Value", only count, value'],
  ])('%s fails the file', async (text, documentRoot, message) => {
    await expect(outcomesOf({ ...ARRAY, documentRoot }, text)).rejects.toThrow(message);
  });
});

describe('jsonLines', () => {
  test('a bad line fails alone', async () => {
    expect(await outcomesOf(LINES, `{"a":1}\n\n{"a":\n${'['.repeat(100_000)}\n${'x'.repeat(17e6)}\n{"a":2}`)).toEqual([
      { a: 1 },
      expect.stringMatching(/^line 3: it is not valid JSON/),
      'line 4: it is nested deeper than the limit of 100 levels',
      'line 5: it is longer than the limit of 16 million characters',
      { a: 2 },
    ]);
  });

  test('reads indented objects, and follows documentRoot on each line', async () => {
    expect(await documentsOf(LINES, '{\n "a": 1\n}\n{\n "a": 2\n}')).toMatchObject([
      { place: 'line 1' },
      { place: 'line 4' },
    ]);
    const rooted = await outcomesOf({ ...LINES, documentRoot: '/r' }, '{"r":{"a":1}}\n{"r":[{"a":2},{"a":3}]}');
    expect(rooted).toEqual([{ a: 1 }, { a: 2 }, { a: 3 }]);
  });

  test('names the mode for an array', async () => {
    await expect(outcomesOf(LINES, '[\n{"a":1}\n]')).rejects.toThrow('jsonArray');
  });
});

test('json follows documentRoot, and names the place or the mode', async () => {
  expect(await single('\ufeff{"a":{"b":1}}', '/a')).toMatchObject({ b: 1 });
  await expect(single('{\n"a":1\n"b":2}')).rejects.toThrow('comma expected at line 3, column 1');
  await expect(single('[{"a":1}]')).rejects.toThrow('jsonArray');
  await expect(single('{"a":1}\n{"a":2}')).rejects.toThrow('jsonLines');
});

test('what comes before the break in a cut file is indexed, and the file fails', async () => {
  const project = await Project.open({ configuration: ARRAY }, { 'a.json': '[{"id":12345678901234567890},{"id":"b"}' });
  const job = await project.run();
  expect(await project.entries()).toEqual([{ id: '12345678901234567890' }, { id: 'b' }]);
  expect(job.errors).toMatchObject([{ message: expect.stringContaining('cut short') }]);
});
