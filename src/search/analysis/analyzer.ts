import { loadStemmer } from './languages.js';
import { normalForm } from './tokenizer.js';

/** Longer "words" are encoded data. Their start is enough to find them. */
export const MAX_WORD_LENGTH = 128;

const PLAIN = /^[a-z0-9]*$/;
const ACCENTED = /([\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu;
const LETTER_FOLDS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
  ё: 'е',
};
const FOLDED_LETTER = new RegExp(`[${Object.keys(LETTER_FOLDS).join('')}]`, 'g');
/** These stemmers know no accents, and would part "résumé" from "resume" and "ёлка" from "елка". */
const STEMMED_WITHOUT_ACCENTS = new Set(['en', 'ru']);

/**
 * The terms of a word: its stem without accents and, where that differs, the stem of the word as it is typed
 * without accents. A query uses the first.
 */
export type Analyzer = (word: string) => string[];

const analyzers = new Map<string, Analyzer>();

/** `language` is one that `stemmingLanguage` returns. */
export function analyzerFor(language: string): Analyzer {
  let analyzer = analyzers.get(language);
  if (!analyzer) {
    const stem = loadStemmer(language);
    // In Turkish, "I" is the capital of "ı", and "İ" of "i".
    const lowerCase = (word: string): string => (language === 'tr' ? word.toLocaleLowerCase('tr') : word.toLowerCase());
    const ignoresAccents = STEMMED_WITHOUT_ACCENTS.has(language);
    analyzer = (word) => {
      const start = word.slice(0, MAX_WORD_LENGTH);
      const lower = lowerCase(start);
      if (PLAIN.test(lower)) return [fold(stem(lower)) || lower];
      const normal = lowerCase(normalForm(start)).toWellFormed();
      if (normal === '') return [];
      const spellings = ignoresAccents ? [fold(normal)] : [normal, fold(normal)];
      return [...new Set(spellings.map((spelling) => fold(stem(spelling)) || normal))];
    };
    analyzers.set(language, analyzer);
  }
  return analyzer;
}

function fold(word: string): string {
  if (PLAIN.test(word)) return word;
  return word
    .normalize('NFD')
    .replace(ACCENTED, '$1')
    .normalize('NFC')
    .replace(FOLDED_LETTER, (letter) => LETTER_FOLDS[letter]);
}
