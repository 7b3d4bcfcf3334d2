import fc from 'fast-check';
import { expect, test } from 'vitest';
import { languageKey } from '../../src/models/translate/languages.js';
import { segmentsOf } from '../../src/skills/translation/segments.js';
import { Project, skill } from '../support/definitions.js';
import { messagesOf, startHub, TOY_TRANSLATOR } from './support.js';

const TOY = { models: { translation: TOY_TRANSLATOR } };
const JAPANESE = '部屋はとても清潔で、スタッフも親切でした。';

/** Each row has a `text`, and if the first has them, a `from` and a `to`. */
async function projectOf(rows: Record<string, string>[], parameters: object = {}) {
  const inputs = {
    text: '/document/text',
    ...('from' in rows[0] && { fromLanguageCode: '/document/from' }),
    ...('to' in rows[0] && { toLanguageCode: '/document/to' }),
  };
  const outputs = {
    translatedText: 'result',
    translatedFromLanguageCode: 'source',
    translatedToLanguageCode: 'target',
  };
  const names = Object.values(outputs);
  return Project.open(
    {
      skills: [
        skill('Text.TranslationSkill', inputs, outputs, {
          name: 'translate',
          defaultToLanguageCode: 'en',
          ...parameters,
        }),
      ],
      fields: Object.fromEntries(names.map((name) => [name, 'Edm.String'])),
      outputs: Object.fromEntries(names.map((name) => [name, `/document/${name}`])),
      configuration: { parsingMode: 'jsonArray' },
    },
    { 'rows.json': JSON.stringify(rows.map((row, place) => ({ id: `row${place}`, ...row }))) },
  );
}

const resultsOf = async (project: Project) => (await project.entries()).map(({ result }) => result ?? null);

test('downloads the default for a detected language when a record needs it, and passes English through', async () => {
  const hub = await startHub({ 'Xenova/opus-mt-fr-en': TOY_TRANSLATOR });
  const english = { text: 'We checked in on Tuesday and left on Thursday.' };
  const project = await projectOf([english]);
  await project.run();
  expect(await project.entries()).toMatchObject([{ result: english.text, source: 'en', target: 'en' }]);
  expect(hub.requests).toEqual([]);

  project.write({ 'more.json': JSON.stringify([{ id: 'row1', text: 'le chat noir et le cheval gris.' }]) });
  expect(await project.run()).toMatchObject({ errors: [], warnings: [] });
  expect((await project.entries())[1]).toMatchObject({ result: 'the black cat and the grey horse.', source: 'fr' });
});

test('takes the source language from the input, then the default, then detection, then suggestedFrom', async () => {
  await startHub();
  const rows = [
    { text: 'le chien blanc', from: 'FR-ca' },
    { text: 'le chien blanc', from: 'en' },
    { text: 'We checked in on Tuesday and left on Thursday.', from: '' },
    { text: '12.50', from: '(Unknown)' },
  ];
  const sourcesWith = async (parameters: object) => {
    const project = await projectOf(rows, parameters);
    await project.run(TOY);
    expect((await resultsOf(project)).slice(0, 2)).toEqual(['the white dog', 'le chien blanc']);
    return (await project.entries()).map(({ source }) => source);
  };
  expect(await sourcesWith({ suggestedFrom: 'fr' })).toEqual(['FR-ca', 'en', 'en', 'fr']);
  expect(await sourcesWith({ defaultFromLanguageCode: 'en-GB' })).toEqual(['FR-ca', 'en', 'en-GB', 'en-GB']);
});

test('does not pass one Chinese script off as the other', async () => {
  await startHub();
  const rows = [{ text: '这个房间很干净，我们还会再来。' }, { text: '這個房間很乾淨，我們還會再來。' }];
  const project = await projectOf(rows, { defaultToLanguageCode: 'zh-Hans' });
  expect(messagesOf((await project.run()).warnings)).toContain('No model translates "zh-Hant" into "zh"');
  expect(await resultsOf(project)).toEqual([rows[0].text, null]);
  expect((await project.entries())[0].source).toBe('zh-Hans');
});

test('keeps line breaks, bullets and what has no words, and cuts nothing off', async () => {
  await startHub();
  const clause = 'le chat noir et le chien gris';
  const project = await projectOf(
    [
      { text: '  le chat noir\r\n- le chien blanc\n\n42\nhttps://example.com/chat\n' },
      { text: 'le cheval gris. '.repeat(4000) },
      { text: Array(8).fill(clause).join(' ').concat(' ', 'chat '.repeat(300)) },
    ],
    { defaultFromLanguageCode: 'fr' },
  );
  const { errors } = await project.run(TOY);
  const [lines, many, long] = await resultsOf(project);
  expect(errors).toEqual([]);
  expect(lines).toBe('  the black cat\r\n- the white dog\n\n42\nhttps://example.com/chat\n');
  expect(many).toBe('the grey horse. '.repeat(4000));
  // The toy takes 32 tokens at once, so this sentence needs 12 windows or more.
  expect(long.match(/cat|chat/g).length).toBeGreaterThanOrEqual(12);
});

test('leaves a sentence as it is, with a warning, if the model cannot read it or never ends it', async () => {
  await startHub();
  const project = await projectOf([{ text: `le chat noir. boucle. le chien gris. ${JAPANESE}` }], {
    defaultFromLanguageCode: 'fr',
  });
  const { warnings } = await project.run(TOY);
  expect(await resultsOf(project)).toEqual([`the black cat. boucle. the grey dog. ${JAPANESE}`]);
  expect(messagesOf(warnings)).toContain('2 in all, the first at offset 14');
});

test('goes by way of English, and reruns when the model of a pair changes', async () => {
  await startHub();
  const project = await projectOf([{ text: 'le chien blanc.', from: 'fr', to: 'de' }]);
  expect(messagesOf((await project.run(TOY)).warnings)).toContain('--model translation:fr-de=TARGET');
  expect(await resultsOf(project)).toEqual([null]);

  const models = { ...TOY.models, 'translation:en-de': `${TOY_TRANSLATOR}/` };
  expect(await project.run({ models })).toMatchObject({ modified: 1, warnings: [] });
  expect(await project.entries()).toMatchObject([{ result: 'der weiße Hund.', source: 'fr', target: 'de' }]);
  expect(await project.run({ models })).toMatchObject({ unchanged: 1 });
});

test('warns of a language that is not covered or an empty text, and fails a code that is no language', async () => {
  await startHub();
  const project = await projectOf([
    { text: JAPANESE, from: '' },
    { text: ' ', from: 'fr' },
    { text: 'le chat noir', from: 'French' },
    { text: 'le chat noir', from: 'fr' },
  ]);
  const { errors, warnings } = await project.run(TOY);
  expect(await resultsOf(project)).toEqual([null, null, 'the black cat']);
  expect(messagesOf(warnings)).toMatch(/No model translates "ja" into "en"/);
  expect(messagesOf(warnings)).toMatch(/text is empty/);
  expect(errors).toHaveLength(1);
  expect(errors[0].message).toContain('fromLanguageCode: "French" is not the code of a language');
});

test('uses the reserve, and says so, only for a default that the hub refuses', async () => {
  const hub = await startHub({ 'google/flan-t5-base': TOY_TRANSLATOR });
  const project = await projectOf([
    { text: 'le chat noir', from: 'fr' },
    { text: JAPANESE, from: 'ja' },
  ]);
  hub.isBroken = true;
  expect(await project.run()).toMatchObject({ failed: 2 });
  expect(hub.requests.join()).not.toContain('flan');

  hub.isBroken = false;
  const { warnings } = await project.run();
  expect(await resultsOf(project)).toEqual(['the black cat', null]);
  expect(messagesOf(warnings)).toContain('refused the model Xenova/opus-mt-fr-en, and the weaker google/flan-t5-base');

  const { errors } = await project.run({ models: { 'Xenova/opus-mt-fr-en': 'acme/absent' } });
  expect(messagesOf(errors)).toMatch(/403 for the model acme\/absent/);
});

test.each([
  [{ defaultToLanguageCode: null }, 1, 'defaultToLanguageCode'],
  [{ suggestedFrom: 'xx' }, 1, '"xx" is not the code of a language'],
  [{ tone: 'formal' }, 1, 'tone'],
  [{ defaultToLanguageCode: 'sw' }, 0, 'No model translates "en" into "sw"'],
])('check reads %j', async (parameters, code, said) => {
  const project = await projectOf([{ text: '' }], parameters);
  const outcome = await project.cli(['check', 'definitions', '--mount', 'docs=docs']);
  expect(outcome.stdout + outcome.stderr).toContain(said);
  expect(outcome.code).toBe(code);
});

test('spells each written language one way', () => {
  const codes = ['pt-PT', 'FRA', 'zh_chs', 'zh-TW', 'cmn_Hant', 'no', 'sr-Latn', 'mww', 'und', 'xx', 'ROMANCE', ''];
  expect(codes.map((code) => languageKey(code) ?? '-').join(' ')).toBe(
    'pt fr zh zh-Hant zh-Hant nb sr-Latn mww - - - -',
  );
});

test('joins the lines of a wrapped sentence, and no others', () => {
  const wrapped = 'Nous avons passé trois nuits dans cet hôtel et la chambre\nétait très propre.';
  const text = `Titre\n${wrapped}\n* un\n* deux`;
  expect(segmentsOf(text, 'fr').map(({ start, end }) => text.slice(start, end))).toEqual([
    'Titre',
    wrapped,
    'un',
    'deux',
  ]);
});

test('leaves no word outside the segments', () => {
  const piece = fc.constantFrom('mot', 'Mot', ' ', '\n', '\r\n', '. ', '- ', '#', '3', '。', 'x'.repeat(60));
  const holds = (pieces: string[]) => {
    const text = pieces.join('');
    const segments = segmentsOf(text, 'fr');
    const gaps = [...segments, { start: text.length }].map(({ start }, i) => [segments[i - 1]?.end ?? 0, start]);
    return gaps.every(([from, to]) => from <= to && !/\p{L}/u.test(text.slice(from, to)));
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), holds), { seed: 1, numRuns: 300 });
});
