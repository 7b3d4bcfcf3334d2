import { join } from 'node:path';
import { expect, test } from 'vitest';
import { messagesOf } from '../model-skills/support.js';
import { Project, skill } from '../support/definitions.js';

const samples = join(process.env.GRISTMILL_SAMPLES ?? '../shared/samples', 'azure');
const FRENCH = 'Le musée est fermé le lundi.\nLe jardin est très beau.';
const SPANISH = 'El museo tiene una gran colección de pinturas.';

function projectOf(files: Record<string, string>, defaultToLanguageCode = 'en') {
  const outputs = { translatedText: 'result' };
  const skills = [skill('Text.TranslationSkill', { text: '/document/content' }, outputs, { defaultToLanguageCode })];
  return Project.open({ skills, fields: { result: 'Edm.String' }, outputs: { result: '/document/result' } }, files);
}

test('the translation sample puts French and Spanish into English with the defaults', async () => {
  const project = await Project.open({}, { 'a.txt': FRENCH, 'b.txt': SPANISH });
  const options = project.options({ variables: { blobContainer: 'docs', storageConnectionString: 'unused' } });
  expect(await project.mill.run(join(samples, 'translation'), options)).toMatchObject({ added: 2, errors: [] });
  const entries = await project.entries('spanish-museums-idx');
  expect(Object.fromEntries(entries.map((entry) => [entry.language, entry.translated_text]))).toEqual({
    fr: expect.stringMatching(/^The museum is closed on Mondays?\.\nThe garden is very \w+/),
    es: expect.stringMatching(/^The museum has a \w+ collection of paintings/),
  });
});

test('FLAN-T5 gives a text the same translation in any company, and none to a language that it lacks', async () => {
  const options = { models: { translation: 'google/flan-t5-base' } };
  const german = 'Das Hotel liegt in der Nähe des Flughafens.';
  const alone = await projectOf({ 'a.txt': german });
  const among = await projectOf({ 'a.txt': german, 'b.txt': SPANISH, 'c.txt': '部屋はとても清潔でした。' });
  await alone.run(options);
  const { warnings } = await among.run(options);
  const [{ result }] = await alone.entries();
  expect(result).toMatch(/^The hotel is .* airport/);
  expect((await among.entries()).map((entry) => entry.result ?? null)).toEqual([result, expect.any(String), null]);
  expect(messagesOf(warnings)).toContain('No model translates "ja" into "en"');
});

test('a T5 model with a tied head translates the pairs that it states', async () => {
  const project = await projectOf({ 'a.txt': 'The house is wonderful and the garden is very large.' }, 'de');
  await project.run({ models: { translation: 'google-t5/t5-small' } });
  expect((await project.entries())[0].result).toMatch(/^Das Haus ist wunder\S+ und der Garten ist sehr groß\./);
});
