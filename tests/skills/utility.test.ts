import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/cl100k_base';
import { describe, expect, test } from 'vitest';
import type { InstantRunner, SkillValues } from '../../src/definitions/skill.js';
import { splitPages } from '../../src/skills/utility/pages.js';
import { UTILITY_SKILLS } from '../../src/skills/utility/registry.js';
import { sentenceSpans } from '../../src/skills/utility/sentences.js';
import { Project, skill } from '../support/definitions.js';

async function apply(name: string, parameters: SkillValues, inputs: SkillValues) {
  const type = await UTILITY_SKILLS[`#Microsoft.Skills.${name}`]();
  const outputs = Object.keys(type.outputs).map((output) => ({ name: output }));
  const runner = await type.create(type.readParameters(parameters), undefined as never, { outputs } as never);
  return (runner as InstantRunner).apply(inputs) as { outputs: Record<string, any>; warnings?: string[] };
}

async function split(text: string, parameters: SkillValues): Promise<string[]> {
  return (await apply('Text.SplitSkill', parameters, { text })).outputs.textItems;
}

const PROSE = Array.from({ length: 60 }, (_, at) => `Sentence number ${at} is about the mill by the river.`).join(' ');
const mixedText = fc
  .array(
    fc.tuple(
      fc.constantFrom('word ', 'End. ', '\n', '\n\n', ' ', '😀', '水車', '。', 'x', '.'),
      fc.integer({ min: 1, max: 40 }),
    ),
  )
  .map((runs) => runs.map(([piece, times]) => piece.repeat(times)).join(''));

describe('sentences', () => {
  test.each([
    ['en', ['One.', 'Two?', 'Three!', 'four']],
    ['en', ['great stay.', 'loved it!!', 'would return']],
    ['en', ['Dr. J. Smith paid $3.50 at example.com, e.g. Tuesday.', 'So did I.', 'Fine.']],
    ['en', ['We left at 5 p.m. and met Acme Inc. staff... briefly.', '"Why?" he asked.', 'It was "odd."', 'Yes.']],
    ['en', ['1. A line that is\nwrapped.', 'Next.']],
    ['de', ['Am 3. Oktober kam z.B. Anna.', 'Sie blieb.']],
    ['en', ['I gave it a 3.', 'October was better.']],
    ['hi', ['यह एक है।', 'वह दो है।']],
  ])('%s: %j', async (defaultLanguageCode, sentences) => {
    expect(await split(` ${sentences.join('  ')}\n`, { textSplitMode: 'sentences', defaultLanguageCode })).toEqual(
      sentences,
    );
  });

  test('end without a space in Japanese, and at a blank line', async () => {
    expect(await split('Title\r\n\r\n一つ。「二つ！」三つ', { textSplitMode: 'sentences' })).toEqual([
      'Title',
      '一つ。',
      '「二つ！」',
      '三つ',
    ]);
  });

  test('hold all the text but white space', () => {
    const property = fc.property(mixedText, (text) => {
      const joined = sentenceSpans(text)
        .map(({ start, end }) => text.slice(start, end))
        .join('');
      expect(joined.replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('pages', () => {
  test('are as full as whole sentences allow', async () => {
    const pages = await split(PROSE, { maximumPageLength: 300 });
    expect(pages.join('')).toBe(PROSE);
    for (const page of pages) expect(page).toMatch(/^Sentence.{0,292}$/);
    for (const page of pages.slice(0, -1)) expect(page.length).toBeGreaterThan(248);
  });

  test('have 5,000 characters by default, and blank text has none', async () => {
    expect((await split('x'.repeat(5001), {})).map(({ length }) => length)).toEqual([5000, 1]);
    expect(await split(' short ', {})).toEqual([' short ']);
    expect(await split(' \n', {})).toEqual([]);
  });

  test('open with the end of the page before, and stop at maximumPagesToTake', async () => {
    const pages = await split(PROSE, { maximumPageLength: 300, pageOverlapLength: 70, maximumPagesToTake: 3 });
    expect(pages).toHaveLength(3);
    for (const at of [1, 2]) expect(pages[at].slice(0, 70)).toBe(pages[at - 1].slice(-70));
  });

  test('end between words where there is no sentence end, with or without spaces', async () => {
    for (const page of await split('watermill '.repeat(99), { maximumPageLength: 305 }))
      expect(page).toMatch(/^(watermill )+$/);
    for (const page of await split('我们喜欢北京'.repeat(99), { maximumPageLength: 301 }))
      expect(page.length % 2).toBe(0);
  });

  test('never exceed the length, lose text or part a surrogate pair', () => {
    const property = fc.property(mixedText, fc.integer({ min: 8, max: 90 }), fc.nat(), (text, maximumLength, seed) => {
      const overlapLength = seed % Math.ceil(maximumLength / 2);
      let covered = 0;
      for (const { start, end } of splitPages(text, { maximumLength, overlapLength })) {
        expect(end - start).toBeLessThanOrEqual(maximumLength);
        expect(text.slice(start, end).isWellFormed()).toBe(true);
        expect(text.slice(covered, start).trim()).toBe('');
        expect(covered - start).toBeLessThanOrEqual(overlapLength);
        expect(end).toBeGreaterThan(covered);
        covered = end;
      }
      expect(text.slice(covered).trim()).toBe('');
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  test('have offsets and lengths in three encodings, and positions from 1', async () => {
    const text = 'Café 😀 is open. '.repeat(60);
    const { outputs } = await apply('Text.SplitSkill', { maximumPageLength: 300, pageOverlapLength: 12 }, { text });
    const measures = (part: string) => ({
      utf8: Buffer.byteLength(part),
      utf16: part.length,
      codePoint: [...part].length,
    });
    expect(outputs.ordinalPositions).toEqual([1, 2, 3, 4]);
    expect(outputs.lengths).toEqual(outputs.textItems.map(measures));
    for (const [at, offset] of outputs.offsets.entries()) {
      expect(offset).toEqual(measures(text.slice(0, offset.utf16)));
      expect(text.startsWith(outputs.textItems[at], offset.utf16)).toBe(true);
    }
  });

  test('can be measured in tokens', async () => {
    const unit = 'azureOpenAITokens';
    const counts = (await split(PROSE, { unit, maximumPageLength: 100 })).map((page) => countTokens(page));
    expect(Math.max(...counts)).toBeLessThanOrEqual(100);
    expect(Math.min(...counts.slice(0, -1))).toBeGreaterThan(85);
    const [first, second] = await split(PROSE, { unit, maximumPageLength: 100, pageOverlapLength: 20 });
    expect(countTokens(first.slice(first.lastIndexOf(second.slice(0, 60))))).toBe(20);
    const property = fc.asyncProperty(mixedText, async (text) => {
      const pages = await split(text, { unit, maximumPageLength: 20 });
      expect(pages.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      for (const page of pages) expect(page.isWellFormed() && countTokens(page) <= 20).toBe(true);
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });

  test('count an allowed special token as one, and any other as text', async () => {
    const pages = (allowedSpecialTokens: string[]) =>
      split('<|endoftext|>'.repeat(20), {
        unit: 'azureOpenAITokens',
        maximumPageLength: 20,
        azureOpenAITokenizerParameters: { encoderModelName: 'p50k_edit', allowedSpecialTokens },
      });
    expect(await pages(['<|endoftext|>'])).toHaveLength(1);
    expect((await pages([])).length).toBeGreaterThan(4);
  });

  test('an unsupported language leaves the text whole, with a warning', async () => {
    const inLanguage = (languageCode: string) =>
      apply('Text.SplitSkill', { maximumPageLength: 300 }, { text: PROSE, languageCode });
    expect(await inLanguage('tlh')).toMatchObject({
      outputs: { textItems: [PROSE] },
      warnings: [expect.stringContaining('"tlh"')],
    });
    for (const code of ['zh_chs', 'pt-BR', 'nb', '']) expect((await inLanguage(code)).warnings).toBeUndefined();
  });

  test.each([
    [{ maximumPageLength: 299 }, 'from 300 to 50000'],
    [{ maximumPageLength: 300, pageOverlapLength: 150 }, 'less than half'],
    [{ defaultLanguageCode: 'tlh' }, 'must be one of'],
    [{ maxPageLength: 500 }, 'maxPageLength'],
  ])('%j is refused', (parameters, message) => expect(split('', parameters)).rejects.toThrow(message));
});

describe('merging', () => {
  test.each([
    [{}, { text: 'ac', itemsToInsert: ['b'], offsets: [1] }, 'a b c', [2], 0],
    [
      { insertPostTag: '' },
      { text: 'The fox and dog', itemsToInsert: ['lazy', 'quick'], offsets: [11, 3] },
      'The quick fox and lazy dog',
      [18, 4],
      0,
    ],
    [{ insertPreTag: '<', insertPostTag: '>' }, { itemsToInsert: ['a', 'b'] }, '<a><b>', [1, 4], 0],
    [{}, { text: 'ac', itemsToInsert: [], offsets: [] }, 'ac', [], 0],
    [{}, { text: '😀!', itemsToInsert: ['b'], offsets: [1] }, '😀 b !', [3], 0],
    [{}, { text: 'ac', itemsToInsert: ['b'], offsets: [0, 1] }, 'ac b ', [3], 1],
    [{}, { text: 'ac', itemsToInsert: ['b'], offsets: [-1] }, 'ac b ', [3], 1],
  ])('%j %j', async (parameters, inputs, mergedText, mergedOffsets, warnings) => {
    const result = await apply('Text.MergeSkill', parameters, inputs);
    expect(result.outputs).toEqual({ mergedText, mergedOffsets });
    expect(result.warnings).toHaveLength(warnings);
  });
});

test('the four skills fill an index from CSV rows, in the order of their needs', async () => {
  const sentence = '/document/sentences/*';
  const project = await Project.open(
    {
      configuration: { parsingMode: 'delimitedText', firstLineContainsHeaders: true },
      fields: { stars: 'Edm.Int32', shape: 'Edm.String', merged: 'Edm.String' },
      outputs: { shape: '/document/shape', merged: '/document/merged' },
      skills: [
        skill('Util.ShaperSkill', { constructor: '/document/merged', praise: '/document/praise' }, { output: 'shape' }),
        skill(
          'Text.MergeSkill',
          { itemsToInsert: `${sentence}/marked` },
          { mergedText: 'merged' },
          { insertPreTag: '', insertPostTag: '|' },
        ),
        skill(
          'Util.ConditionalSkill',
          { condition: `=$(${sentence}) == 'Cold.'`, whenTrue: `='-' + $(${sentence})`, whenFalse: sentence },
          { output: 'marked' },
          { context: sentence },
        ),
        skill(
          'Util.ConditionalSkill',
          { condition: '=$(/document/stars) >= 4', whenTrue: '/document/sentences/0', whenFalse: '=null' },
          { output: 'praise' },
        ),
        skill(
          'Text.SplitSkill',
          { text: '/document/review' },
          { textItems: 'sentences' },
          { textSplitMode: 'sentences' },
        ),
      ],
    },
    { 'reviews.csv': 'id,stars,review\na,10,Lovely. Quiet.\nb,2,Cold. Noisy.\n' },
  );
  const report = await project.run();
  expect(report).toMatchObject({ added: 2, errors: [], warnings: [{ message: expect.stringContaining('"praise"') }] });
  expect(await project.entries()).toEqual([
    { id: 'a', stars: 10, merged: 'Lovely.|Quiet.|', shape: '{"constructor":"Lovely.|Quiet.|","praise":"Lovely."}' },
    { id: 'b', stars: 2, merged: '-Cold.|Noisy.|', shape: '{"constructor":"-Cold.|Noisy.|","praise":null}' },
  ]);
});
