// The phrases that could be key phrases: noun phrases in English, and elsewhere the runs between stop words.
import { createRequire } from 'node:module';
import { once } from '../../../definitions/once.js';

/** A phrase as its words and what stands between them, in turns. */
export type Phrase = string[];
export type CandidateFinder = (sentence: string) => Phrase[];

/** A longer run is a list or a heading, and is cut. */
const MOST_WORDS = 5;
const LONGEST_WORD = 40;

const STOP_WORDS: Record<string, string[]> = createRequire(import.meta.url)('stopwords-iso');
const UNSPACED_LANGUAGES = ['ja', 'th', 'zh'];
/** Web addresses are one token, so that their parts make no phrases. */
const TOKEN = /(?:https?:\/\/|www\.)\S+|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[-'’.@_][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*|\S/gu;
const WORD = /^(?!https?:|www\.)(?=[^@]*\p{L})[^@]+$/u;
/** French, Italian and Catalan join an article to its noun. */
const ELISION = /(?<![\p{L}\p{M}])(?:[cdjlmnst]|qu|un|(?:de|da|ne|su|a)ll|\p{L}{2,5}qu)['’](?=\p{L})/giu;
const ELIDING_LANGUAGES = ['ca', 'fr', 'it'];
/** Adjectives and nouns that say nothing of a text's subject. */
const VAGUE = new Set(
  `other such many much more most several various few same own only very able due certain different particular further
  last next first second third new lot lots bit thing things way something anything nothing everything someone anyone
  everyone etc e.g i.e`.split(/\s+/),
);

interface Token {
  text: string;
  before: string;
  /** A `modifier` belongs to a phrase only before a `head`. */
  role: 'head' | 'modifier' | 'break';
}

export function hasStopWords(language: string): boolean {
  return Object.hasOwn(STOP_WORDS, language);
}

const finders = new Map<string, CandidateFinder>();

export async function candidateFinder(language: string): Promise<CandidateFinder> {
  if (language === 'en') return nounPhraseFinder();
  if (!finders.has(language)) finders.set(language, stopWordFinder(language));
  return finders.get(language) as CandidateFinder;
}

const nounPhraseFinder = once(async (): Promise<CandidateFinder> => {
  const { default: tag } = await import('compromise/two');
  return (sentence) => {
    const terms = tag(sentence).termList();
    const tokens = terms.map(({ text, pre, post, tags }, index): Token => {
      const before = (terms[index - 1]?.post ?? '') + pre;
      const is = (...names: string[]) => names.some((name) => tags?.has(name));
      // The tagger adds a term without text for the second half of "room's" or "don't".
      const isContracted = terms[index + 1]?.text === '';
      const isVague = !isWord(text) || isContracted || VAGUE.has(text.toLowerCase());
      if (isVague || is('Pronoun', 'Possessive', 'Value', 'WeekDay')) return { text, before, role: 'break' };
      const follows = (...names: string[]) => names.some((name) => terms[index - 1]?.tags?.has(name));
      // As in "pattern matching", but not "a rule matching the text".
      const isActivity =
        is('Gerund') && follows('Noun') && !follows('Plural') && !terms[index + 1]?.tags?.has('Determiner');
      if (is('Noun') || isActivity) return { text, before, role: 'head' };
      const isParticiple =
        (is('Gerund') && follows('Determiner', 'Adjective')) ||
        (is('PastTense', 'Participle') && follows('Determiner', 'Adjective', 'Preposition'));
      const modifies = is('Adjective') || isParticiple || before === '-' || post === '-';
      return { text, before, role: modifies ? 'modifier' : 'break' };
    });
    return phrasesOf(tokens);
  };
});

function stopWordFinder(language: string): CandidateFinder {
  const stopWords = new Set(STOP_WORDS[language]);
  const segmenter = UNSPACED_LANGUAGES.includes(language) && new Intl.Segmenter(language, { granularity: 'word' });
  return (original) => {
    const sentence = ELIDING_LANGUAGES.includes(language) ? original.replace(ELISION, '|') : original;
    const found = segmenter
      ? Array.from(segmenter.segment(sentence)).filter(({ segment }) => segment.trim())
      : Array.from(sentence.matchAll(TOKEN), ({ 0: segment, index }) => ({ segment, index }));
    const tokens = found.map(({ segment: text, index }, position): Token => {
      const listed = text.toLocaleLowerCase(language).replaceAll('’', "'");
      // Japanese writes its particles and endings in hiragana.
      const isStopWord = stopWords.has(listed) || /^\p{sc=Hira}+$/u.test(text);
      const previous = found[position - 1];
      const before = previous ? sentence.slice(previous.index + previous.segment.length, index) : '';
      return { text, before, role: isWord(text) && !isStopWord ? 'head' : 'break' };
    });
    return phrasesOf(tokens);
  };
}

function isWord(text: string): boolean {
  return text.length <= LONGEST_WORD && WORD.test(text);
}

function phrasesOf(tokens: readonly Token[]): Phrase[] {
  const runs: Token[][] = [[]];
  for (const token of tokens) {
    const run = runs[runs.length - 1];
    const endsRun = !/^(\s*|-)$/.test(token.before) || run.length === MOST_WORDS;
    if (token.role === 'break') runs.push([]);
    else if (endsRun) runs.push([token]);
    else run.push(token);
  }
  return runs
    .map((run) => run.slice(0, run.findLastIndex(({ role }) => role === 'head') + 1))
    .map((run) => run.flatMap(({ text, before }) => [before.replace(/\s+/, ' '), text]).slice(1))
    .filter((phrase) => phrase.join('').length > 1);
}
