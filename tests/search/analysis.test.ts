import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeHit } from '../../src/cli/hit-text.js';
import type { IndexDefinition } from '../../src/definitions/index-definition.js';
import { queryWords } from '../../src/search/analysis/query-words.js';
import { highlight } from '../../src/search/highlight.js';
import { entry, keysOf, TestIndex } from './support.js';

const DEFINITION: IndexDefinition = {
  name: 'analysis',
  fields: [
    { name: 'id', type: 'Edm.String', key: true },
    { name: 'text', type: 'Edm.String', searchable: true },
    { name: 'language', type: 'Edm.String', filterable: true },
  ],
  languageField: 'language',
};

type Case = [language: string | null, text: string, finds: string[], misses?: string[]];

const CASES: Record<string, Case[]> = {
  stems: [
    ['en', 'running connections', ['run connected'], ['runner']],
    ['de', 'Häuser', ['Haus', 'hauser']],
    ['fr', "l'élève développait", ['élèves développer']],
    ['es', 'canciones', ['canción', 'cancion']],
    ['ru', 'книгами', ['книга']],
    ['ar', 'الكِتَاب', ['كتاب']],
    ['tr', 'kitaplar', ['kitap']],
    ['pl', 'serwery running', ['serwery run']],
    [null, 'mills', ['mill']],
  ],
  'accents and case': [
    ['en', 'Résumé', ['resume', 'RÉSUMÉ', 're\u0301sume\u0301']],
    ['en', 'resume Strasse', ['résumé Straße']],
    ['de', 'Straße', ['STRASSE']],
    ['es', 'información', ['informacion', 'INFORMACIÓN']],
    ['ru', 'елка', ['ёлка']],
    ['ru', 'ёлка', ['елки']],
    ['tr', 'KIZLAR İSTANBUL', ['kızlar istanbul', 'kizlar Istanbul']],
    ['el', 'ΟΔΟΣ', ['οδός']],
    ['hi', 'किताब', ['किताब'], ['कताब']],
  ],
  'what does not show': [
    ['en', 'ﬁnance ＡＢＣ hy\u00adphen', ['finance abc hyphen']],
    ['en', 'co\u2060operate one\u200btwo', ['cooperate one two']],
    ['en', 'we ❤️ rye 👨‍👩‍👧 bread', ['we ❤️ rye', 'we rye bread']],
    ['ja', '葛\u{e0100}城市', ['葛城']],
  ],
  'scripts without spaces': [
    ['ja', '東京都の天気', ['東京', '天', '東京都の天気'], ['東都', '京東']],
    ['ja', 'ｶﾞｲﾄﾞブック', ['ガイドブック', 'ガイド'.normalize('NFD')], ['カイト']],
    ['zh', '使用Python编程𠮷野家', ['python', '用Python编', '𠮷野']],
    ['ko', '서울에서 만나요'.normalize('NFD'), ['서울', '서울에서 만나요']],
    ['th', 'ดื่มน้ำเปล่า', ['น้ำ']],
  ],
  'numbers and code': [
    ['en', 'v2.10.3 costs 1,250.00', ['v2.10.3', '1,250'], ['v2.1', '1250']],
    ['en', 'ERR_NOT_FOUND in parseHttpRequest()', ['err_not_found', 'not found', 'parsehttprequest'], ['http']],
    ['en', 'mail ann@example.com', ['ann@example.com', 'example.com']],
    ['en', 'constructor __proto__ toString', ['constructor', '__proto__', 'tostring'], ['valueOf']],
    ['en', `${'f0'.repeat(5000)} end`, [`${'f0'.repeat(5000)} end`]],
  ],
  phrases: [['en', 'To be, or not to be', ['to be or not', 'not to be'], ['be to', 'to be not', '?!', '❤️']]],
};

test.each(Object.keys(CASES))('matches %s', async (topic) => {
  const index = await TestIndex.create(
    DEFINITION,
    CASES[topic].map(([language, text], at) => entry(`k${at}`, { language, text })),
  );
  for (const [at, [, text, finds, misses = []]] of CASES[topic].entries()) {
    for (const query of [...finds, ...misses]) {
      const keys = keysOf(await index.search({ query: { kind: 'phrase', text: query }, top: 100 }));
      expect.soft(keys.includes(`k${at}`), `"${query}" in "${text}"`).toBe(finds.includes(query));
    }
  }
});

test.each([
  ['en', 'what is the price of a loaf', 'price loaf'],
  ['en', 'A loaf that I like', 'loaf like'],
  ['en', "what's John’s plan, and why don’t we", 'John plan'],
  ['en', "O'Neil", 'O Neil'],
  ['en', 'the WHO on vitamin A', 'WHO vitamin A'],
  ['en', 'WHAT IS RYE', 'RYE'],
  ['en', 'to be or not', 'to be or not'],
  ['en', "don't", 'don t'],
  ['en', 'the ❤️', 'the'],
  ['en', '?! -- "" *', ''],
  ['de', 'die Mühle und the', 'Mühle the'],
  ['fr', "qu'est-ce que l'été indien", 'indien'],
  ['ja', '東京都 の', '東京 京都 の'],
  ['ko fr en', 'what’s a duck', 'duck'],
  ['de en', 'the die casting of metals', 'die casting metals'],
  ['en de', 'die casting', 'die casting'],
  ['en de', 'der Preis für die Mühle', 'Preis Mühle'],
])('in an index in %s, "%s" looks for "%s"', (languages, text, expected) => {
  const words = queryWords({ kind: 'words', text }, languages.split(' '));
  expect(words.map(({ word }) => word).join(' ')).toBe(expected);
});

describe('highlights', () => {
  const highlightsOf = (text: string, query: string, kind: 'words' | 'phrase' = 'words') =>
    highlight(text, 'en', queryWords({ kind, text: query }, ['en']), kind === 'phrase');

  test.each<[string, string, ('words' | 'phrase')?]>([
    ['The [Mills] were [milling] the millet', 'the mill'],
    ['😀𝒳 [cafe\u0301] ❤️[rye]', 'café rye'],
    ['𠮷野家と[東京都]の[𠮷田]', '東京都 𠮷田'],
    ['ｶﾞｲﾄﾞﾌﾞｯｸの[東京]と[ﾊﾟﾝ]', '東京 パン'],
    ['น้ำดำทำ[งาน]ดี', 'งาน'],
    ['나는[서울]에서'.normalize('NFD'), '서울'],
    ['the people, [of the People], of course', 'of the people', 'phrase'],
    ['京都と[東京都]', '東京都', 'phrase'],
    ['[no no no] yes no', 'no no', 'phrase'],
    ['nothing here', '?!', 'phrase'],
  ])('%s', (marked, query, kind) => {
    const text = marked.replace(/[[\]]/g, '');
    const shown = highlightsOf(text, query, kind).reduceRight(
      (rest, { start, end }) => `${rest.slice(0, start)}[${rest.slice(start, end)}]${rest.slice(end)}`,
      text,
    );
    expect(shown).toBe(marked);
  });

  test('ascend, never overlap and never split a character', () => {
    const pieces = [...'a É𝒳😀東𠮷ｶﾞำน한.', '\u0301', '\u200d', '\ufe0f', '\u1112', '\u1161'];
    const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 });
    const property = fc.property(texts, fc.constantFrom('words', 'phrase'), (text, kind) => {
      const highlights = highlightsOf(text, text, kind);
      expect(highlights.length > 0).toBe(/\p{L}/u.test(text));
      highlights.forEach(({ start, end }, at) => {
        expect(start).toBeGreaterThan(highlights[at - 1]?.end ?? -1);
        expect(end > start && end <= text.length && text.slice(start, end).isWellFormed()).toBe(true);
      });
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  const excerptOf = (text: string, query: string, kind?: 'phrase'): string => {
    const hit = { id: 'k', source: 'a.txt', title: '', text, page: null, score: 1, fields: {} };
    return describeHit({ ...hit, highlights: highlightsOf(text, query, kind) }, 0)[1];
  };

  test('choose the excerpt that a terminal shows', () => {
    const filler = 'lorem ipsum '.repeat(60);
    expect(excerptOf(`rye ${filler} rye and oats ${filler}`, 'rye oats')).toMatch(/^ +….* rye and oats .* …$/);
    expect(excerptOf(`oats, rye ${filler} rye\n\u001boats`, 'rye oats', 'phrase')).toMatch(/ rye oats$/);
    expect(excerptOf(`${'𠮷'.repeat(300)}の東京へ${'𠮷'.repeat(300)}`, '東京')).toMatch(/^ +…𠮷+の東京へ𠮷+ …$/u);
  });
});
