import { loadStemmer } from './languages.js';

/** Longer "words" are encoded data. Their start is enough to find them. */
const MAX_WORD_LENGTH = 128;

const PLAIN = /^[a-z0-9]*$/;
/** Soft hyphens, joiners, variation selectors, and the optional marks of Hebrew and Arabic. */
const INVISIBLE = /\u00ad|\u200c|\u200d|\u0640|[\u0591-\u05c7]|[\u064b-\u065f]|[\ufe00-\ufe0f]/g;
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
    analyzer = (word) => {
      const lower = word.slice(0, MAX_WORD_LENGTH).toLowerCase();
      if (PLAIN.test(lower)) return [fold(stem(lower)) || lower];
      const normal = word
        .slice(0, MAX_WORD_LENGTH)
        .normalize('NFKC')
        .toLowerCase()
        .replace(INVISIBLE, '')
        .toWellFormed();
      if (normal === '') return [];
      return [...new Set([fold(stem(normal)) || normal, fold(stem(fold(normal))) || normal])];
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
