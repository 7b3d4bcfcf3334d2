import { expect, test } from 'vitest';
import { analyse } from './support.js';

const OUTPUTS = ['languageCode', 'languageName', 'score'];
const detect = (inputs, parameters = {}) => analyse('LanguageDetectionSkill', OUTPUTS, parameters, inputs);
const FRENCH = 'La chambre était propre et le personnel très aimable, mais le petit déjeuner était trop cher. ';
const ENGLISH = 'The room was clean and the staff were friendly, but the breakfast cost far too much. ';

test('gives codes and names as Azure does', async () => {
  const { results, warnings } = await detect([
    ENGLISH,
    FRENCH,
    '这个房间很干净，服务员也很热情。',
    '這個房間很乾淨，服務員也很熱情。',
    '部屋はとてもきれいでした。',
    '12345 :-) a@example.com',
    ' ',
  ]);
  expect(results.map(({ languageCode, languageName }) => [languageCode, languageName])).toEqual([
    ['en', 'English'],
    ['fr', 'French'],
    ['zh_chs', 'Chinese_Simplified'],
    ['zh_cht', 'Chinese_Traditional'],
    ['ja', 'Japanese'],
    ['(Unknown)', '(Unknown)'],
    [undefined, undefined],
  ]);
  expect(results[5].score).toBe(0);
  expect(warnings).toContain('The text is empty');
});

test('reads the whole text, and is less sure of a mixed or short one', async () => {
  const [pure, mixed, short] = (await detect([FRENCH, ENGLISH.repeat(20) + FRENCH.repeat(40), 'hotel'])).results;
  expect(pure.score).toBeGreaterThan(0.95);
  expect(mixed.languageCode).toBe('fr');
  expect(mixed.score).toBeCloseTo(0.69, 1);
  expect(short.score).toBeLessThan(0.6);
});

test('a country hint settles a doubtful text and no other', async () => {
  const inputs = ['FR', 'US'].map((countryHint) => ({ text: 'communication', countryHint }));
  const { results } = await detect([...inputs, { text: ENGLISH, countryHint: 'FR' }]);
  expect(results.map(({ languageCode }) => languageCode)).toEqual(['fr', 'en', 'en']);
  await expect(detect(['text'], { defaultCountryHint: 'France' })).rejects.toThrow(/two-letter country code/);
});
