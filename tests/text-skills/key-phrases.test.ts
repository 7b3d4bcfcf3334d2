import { expect, test } from 'vitest';
import { analyse } from './support.js';

const extract = (inputs, parameters = {}) => analyse('KeyPhraseExtractionSkill', ['keyPhrases'], parameters, inputs);
const GLACIERS =
  'Mountain glaciers are huge rivers of ice. A mountain glacier moves slowly, and it feeds the valley. See https://example.com/ice.';

test('gives noun phrases once each, the most important first', async () => {
  const [{ keyPhrases }] = (await extract([GLACIERS])).results;
  expect(keyPhrases).toEqual(['Mountain glaciers', 'huge rivers', 'ice', 'valley']);
  expect((await extract([GLACIERS], { maxKeyPhraseCount: 2 })).results[0].keyPhrases).toEqual(keyPhrases.slice(0, 2));
});

test('works in other languages, stated or plain from the text', async () => {
  const { results } = await extract([
    { text: "Le réchauffement climatique et l'agriculture.", languageCode: 'fr-CA' },
    'Die künstliche Intelligenz ist in der modernen Medizin nicht mehr wegzudenken, und das ist auch gut so.',
    { text: '人工知能は医療を変える。', languageCode: 'ja' },
  ]);
  expect(results[0].keyPhrases).toEqual(['réchauffement climatique', 'agriculture']);
  expect(results[1].keyPhrases.slice(0, 2)).toEqual(['künstliche Intelligenz', 'modernen Medizin']);
  expect(results[2].keyPhrases[0]).toBe('人工知能');
});

test('a language without stop words gets a warning and no output', async () => {
  const { results, warnings } = await extract([{ text: 'Herbergið var hreint.', languageCode: 'is' }]);
  expect(results).toEqual([{}]);
  expect(warnings).toContain('"is" gets no key phrases');
});

test('reads past 50,000 characters, and keeps the lines of a list apart', async () => {
  const [{ keyPhrases }] = (
    await extract([`${`It is so.${' '.repeat(1000)}`.repeat(60)}\nSolar panels\nWind turbines`])
  ).results;
  expect(keyPhrases).toEqual(['Solar panels', 'Wind turbines']);
});
