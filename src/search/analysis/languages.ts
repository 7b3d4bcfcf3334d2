import { createRequire } from 'node:module';
import type * as Porter2 from 'porter2';
import type * as Snowball from 'snowball-stemmers';

const require = createRequire(import.meta.url);

/** Text of unknown language is most often English, code or numbers. */
const FALLBACK = 'en';

/** The languages with a stemmer, by the names that the stemmer and stop word packages use. */
const NAMES = new Map(
  Object.entries({
    ar: 'arabic',
    ca: 'catalan',
    cs: 'czech',
    da: 'danish',
    de: 'german',
    en: 'english',
    es: 'spanish',
    eu: 'basque',
    fi: 'finnish',
    fr: 'french',
    ga: 'irish',
    hu: 'hungarian',
    hy: 'armenian',
    it: 'italian',
    nl: 'dutch',
    no: 'norwegian',
    pt: 'portuguese',
    ro: 'romanian',
    ru: 'russian',
    sl: 'slovene',
    sv: 'swedish',
    ta: 'tamil',
    tr: 'turkish',
  }),
);
const WITHOUT_STOP_WORDS = new Set(['ca', 'cs', 'eu', 'sl']);

export function languageOrFallback(language: unknown): string {
  return typeof language === 'string' && language !== '' ? language : FALLBACK;
}

/** A language with no stemmer gets the English one, which suits the English words that such text often holds. */
export function stemmingLanguage(language: unknown): string {
  return NAMES.has(language as string) ? (language as string) : FALLBACK;
}

export function loadStemmer(language: string): (word: string) => string {
  // Five times as fast as the general package, for the same algorithm.
  if (language === 'en') return (require('porter2') as typeof Porter2).stem;
  const stemmer = (require('snowball-stemmers') as typeof Snowball).newStemmer(NAMES.get(language) as string);
  return (word) => stemmer.stem(word);
}

const stopWordSets = new Map<string, ReadonlySet<string>>();

export function stopWordsOf(language: string): ReadonlySet<string> {
  let words = stopWordSets.get(language);
  if (!words) {
    const name = WITHOUT_STOP_WORDS.has(language) ? undefined : NAMES.get(language);
    const listed: string[] = name ? require(`@orama/stopwords/${name}`).stopwords : [];
    // The package's English list lacks "a".
    words = new Set(language === 'en' ? [...listed, 'a'] : listed);
    stopWordSets.set(language, words);
  }
  return words;
}
