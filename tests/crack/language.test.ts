import { eld } from 'eld/extrasmall';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectLanguages } from '../../src/crack/language.js';
import { detector } from '../../src/crack/language-model.js';
import { cracked } from './fixtures.js';

const SENTENCES = {
  en: 'The miller gets up very early to look at the river, and after lunch he mends the wheel. ',
  fr: 'Le meunier se lève très tôt pour regarder la rivière, et après le déjeuner il répare la roue. ',
  de: 'Der Müller steht sehr früh auf, um nach dem Fluss zu sehen, und repariert nach dem Essen das Rad. ',
  nl: 'Het is niet zeker of de molenaar vroeg op was, want hij had het rad in de avond al hersteld. ',
  da: 'Mølleren står tidligt op for at have tid til at se på åen, og her bliver han for at reparere hjulet. ',
  ru: 'Мельник встаёт очень рано, чтобы посмотреть на реку, а после обеда он чинит колесо. ',
  ja: '水車小屋の主人は毎朝早く起きて川を見に行き、昼食のあとで水車を直します。',
  zh: '磨坊主人每天很早起床去检查河水，午饭以后他修理水车。',
};

test.each(Object.entries(SENTENCES))('one sentence shows %s', (language, sentence) => {
  expect(detectLanguages(sentence)).toEqual({ language, languageRuns: [{ offset: 0, language }] });
});

test('a run starts at the paragraph where the language changes', () => {
  const paragraphs = (sentence: string, count: number) => `${sentence.repeat(3)}\n\n`.repeat(count);
  const parts = [paragraphs(SENTENCES.en, 13), paragraphs(SENTENCES.fr, 57), paragraphs(SENTENCES.de, 5)];
  expect(detectLanguages(parts.join(''))).toEqual({
    language: 'fr',
    languageRuns: [
      { offset: 0, language: 'en' },
      { offset: parts[0].length, language: 'fr' },
      { offset: parts[0].length + parts[1].length, language: 'de' },
    ],
  });
});

test.each([
  ['a.txt', 'Hello there'],
  ['a.csv', 'id,amount\n'.concat('1042,17.50\n'.repeat(50))],
  ['a.txt', 'for (let i = 0; i < items.length; i++) { total += items[i].price * rate(i); }\n'.repeat(5)],
  ['a.py', `# ${SENTENCES.en}`],
])('%s holding %j has no language', async (name, text) => {
  const { language, languageRuns } = await cracked(name, text);
  expect([language, languageRuns]).toEqual([undefined, []]);
});

test('the lazily loaded model scores as the package itself does', () => {
  const letters = fc.constantFrom(...Object.values(SENTENCES).join(''), ...'طحانماءμύλοςचक्कीโม่방앗간');
  fc.assert(
    fc.property(fc.string({ unit: letters, maxLength: 200, size: 'max' }), (text) => {
      expect(detector.detect(text).getScores()).toEqual(eld.detect(text).getScores());
    }),
    { seed: 1, numRuns: 500, examples: Object.values(SENTENCES).map((sentence): [string] => [sentence]) },
  );
});
