import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { graphemePlaces } from '../../src/skills/text/spans.js';
import { analyse, isolateModels } from './support.js';
import { writeTinyTagger } from './tiny-classifier.js';

beforeEach(isolateModels);

const V3 = 'V3.EntityRecognitionSkill';

async function recognize(type: string, outputs: string[], parameters: object, inputs, labels = {}) {
  return analyse(type, outputs, parameters, inputs, { models: { entities: await writeTinyTagger(labels) } });
}

test('names come from the model, with offsets in graphemes', async () => {
  const text = '👩‍👩‍👧 John Smith and Jean-Luc left Contoso for Paris. John Smith stayed.';
  const [result] = (await recognize(V3, ['persons', 'organizations', 'locations', 'namedEntities'], {}, [text]))
    .results;
  expect(result).toMatchObject({
    persons: ['John Smith', 'Jean-Luc'],
    organizations: ['Contoso'],
    locations: ['Paris'],
  });
  expect(result.namedEntities).toHaveLength(5);
  expect(result.namedEntities[0]).toEqual({
    text: 'John Smith',
    category: 'Person',
    subcategory: null,
    offset: 2,
    length: 10,
    confidenceScore: expect.closeTo(0.95, 1),
  });
});

test('no name is lost or split at the edge of a window', async () => {
  const text = 'John Smith met her and him there. '.repeat(150);
  const [{ namedEntities }] = (await recognize(V3, ['namedEntities'], {}, [text])).results;
  expect(namedEntities.map(({ offset, length }) => [offset, length])).toEqual(
    Array.from({ length: 150 }, (_, i) => [34 * i, 10]),
  );
});

test('rules find the rest, and need no model', async () => {
  const expected = {
    emails: ['ann.lee@example.com'],
    urls: ['https://example.com/a?b=1', 'www.example.org'],
    ipAddresses: ['192.0.2.1', '2001:db8::1'],
    phoneNumbers: ['+44 20 7946 0958', '(312) 555-0176'],
    dateTimes: ['March 3, 2021', '1999', '31.12.2020'],
    quantities: ['$4.5 million', '12%', '3 km', 'twenty-five'],
    addresses: ['1234 Main Street, Springfield, IL 62704'],
  };
  const text = `Write to ann.lee@example.com, see https://example.com/a?b=1 or www.example.org, not notes.md. Hosts: 192.0.2.1 and 2001:db8::1.
    Ring +44 20 7946 0958 or (312) 555-0176. It opened on March 3, 2021, was planned in 1999 and paid 31.12.2020.
    It cost $4.5 million, 12% over, for 3 km and twenty-five stops. We are at 1234 Main Street, Springfield, IL 62704.`;
  expect((await analyse(V3, Object.keys(expected), {}, [text])).results).toEqual([expected]);
});

test('categories, in any letter case, and minimumPrecision filter', async () => {
  const textsOf = async (parameters: object) =>
    (
      await recognize(V3, ['namedEntities'], parameters, ['Mary (m@example.com) paid $5 in Paris.'])
    ).results[0].namedEntities.map(({ text }) => text);
  expect(await textsOf({ categories: ['person', 'Quantity'] })).toEqual(['Mary', '$5']);
  expect(await textsOf({ categories: ['Email', 'Quantity'], minimumPrecision: 0.9 })).toEqual(['m@example.com']);
  await expect(textsOf({ categories: ['People'] })).rejects.toThrow(/categories/);
});

test('what the model cannot give stays empty with a warning, and what a swapped one can is given', async () => {
  const { results, warnings } = await recognize(V3, ['skills', 'events', 'products'], {}, ['An Xbox.'], {
    'B-PRODUCT': ['Xbox'],
  });
  expect(results).toEqual([{ skills: [], events: [], products: ['Xbox'] }]);
  expect(warnings.match(/\w+(?=" stays empty)/g)?.sort()).toEqual(['events', 'skills']);
  const linking = await analyse('V3.EntityLinkingSkill', ['entities'], { minimumPrecision: 0.5 }, ['Paris']);
  expect(linking.results).toEqual([{ entities: [] }]);
  expect(linking.warnings).toContain('"entities" stays empty');
});

test('the retired skill has its own shapes', async () => {
  const { results, warnings } = await recognize(
    'EntityRecognitionSkill',
    ['namedEntities', 'entities'],
    { categories: ['Person', 'Datetime'] },
    ['Mary, oh Mary'],
  );
  expect(results[0].namedEntities[1]).toEqual({
    category: 'Person',
    value: 'Mary',
    offset: 9,
    confidence: expect.any(Number),
  });
  expect(results[0].entities).toMatchObject([
    { name: 'Mary', type: 'Person', wikipediaUrl: null, matches: [{ offset: 0 }, { offset: 9 }] },
  ]);
  expect(warnings).toContain('stay null');
});

test('grapheme offsets agree with segmenting the whole text at once', () => {
  const unit = fc.constantFrom('a', ' ', '\r\n', 'e\u0301', '👩‍👩‍👧', '🇫🇷', '😀', '한');
  const property = fc.property(fc.string({ unit, minLength: 300, maxLength: 700 }), (text) => {
    const placeOf = graphemePlaces(text);
    const segments = [...new Intl.Segmenter().segment(text)];
    const places = segments.map(({ index, segment }) => placeOf({ start: index, end: index + segment.length }));
    expect(places).toEqual(segments.map((_, offset) => ({ offset, length: 1 })));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
