import type { TextQuery } from '../../definitions/query.js';
import { stopWordsOf } from './languages.js';
import { tokenize } from './tokenizer.js';

export interface QueryWord {
  word: string;
  position: number;
}

const WITH_APOSTROPHE = /(?<!\p{L})\p{L}+['’]\p{L}+/gu;

/**
 * The words that a query looks for. Stop words are indexed, for phrases, but plain words leave out those of
 * the query's language, unless there is nothing else or capitals mark them as a name ("WHO guidelines").
 * `languages` are those of the index, commonest first.
 */
export function queryWords(query: TextQuery, languages: readonly string[]): QueryWord[] {
  if (query.kind === 'all') return [];
  if (query.kind === 'phrase') return wordsOf(query.text);

  const stopWords = stopWordsOf(languageOf(query.text, languages));
  const isStopWord = (word: string): boolean => stopWords.has(asListed(word));
  const hasLowerCase = query.text !== query.text.toUpperCase();
  const isName = ({ word, position }: QueryWord): boolean =>
    hasLowerCase && word === word.toUpperCase() && (word.length > 1 || (position > 0 && word !== 'I'));
  // Apostrophes split words, and the pieces of "don't" or "John's" are on no list.
  const text = query.text.replace(WITH_APOSTROPHE, (word) => (isStopWord(word) ? '' : word.replace(/['’]s$/i, '')));
  const telling = wordsOf(text).filter((word) => !isStopWord(word.word) || isName(word));
  return telling.length > 0 ? telling : wordsOf(query.text);
}

/** The commonest, unless more stop words point to another. One is not enough: "die casting" is not German. */
function languageOf(text: string, languages: readonly string[]): string {
  const words = [...new Set(asListed(text).match(/[\p{L}\p{M}']+/gu))];
  const counts = languages.map((language) => words.filter((word) => stopWordsOf(language).has(word)).length);
  const most = Math.max(...counts);
  return languages[most > 1 ? counts.indexOf(most) : 0] ?? '';
}

function asListed(text: string): string {
  return text.toLowerCase().replaceAll('’', "'");
}

function wordsOf(text: string): QueryWord[] {
  const words: QueryWord[] = [];
  tokenize(text, 'query', (word, position) => words.push({ word, position }));
  return words;
}
