import type { TextQuery } from '../../definitions/query.js';
import { stopWordsOf } from './languages.js';
import { tokenize } from './tokenizer.js';

export interface QueryWord {
  word: string;
  position: number;
}

/**
 * The words that a query looks for. Stop words are indexed, for phrases, but plain words leave out those of
 * the index's main language, unless there is nothing else or capitals mark them as a name ("WHO guidelines").
 */
export function queryWords(query: TextQuery, mainLanguage: string): QueryWord[] {
  if (query.kind === 'all') return [];
  const words: QueryWord[] = [];
  tokenize(query.text, 'query', (word, position) => words.push({ word, position }));
  if (query.kind === 'phrase') return words;

  const stopWords = stopWordsOf(mainLanguage);
  const hasLowerCase = query.text !== query.text.toUpperCase();
  const isName = (word: string): boolean => hasLowerCase && word.length > 1 && word === word.toUpperCase();
  const telling = words.filter(({ word }) => !stopWords.has(word.toLowerCase()) || isName(word));
  return telling.length > 0 ? telling : words;
}
