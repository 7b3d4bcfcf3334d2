import { analyzerFor } from './analysis/analyzer.js';
import { stemmingLanguage } from './analysis/languages.js';
import type { QueryWord } from './analysis/query-words.js';
import { tokenize } from './analysis/tokenizer.js';

/** UTF-16 offsets; `end` is exclusive. */
export interface Highlight {
  start: number;
  end: number;
}

/** Where `text` holds any form of the words, or of the whole phrase: ascending, and never overlapping. */
export function highlight(
  text: string,
  language: unknown,
  words: readonly QueryWord[],
  asPhrase: boolean,
): Highlight[] {
  const places = placesOf(text, language, words);
  if (!asPhrase) return joinTouching([...new Set(places)].flatMap((byPosition) => [...byPosition.values()]));

  const phrases = [...(places[0] ?? [])].flatMap(([first, { start }]): Highlight[] => {
    const found = words.map(({ position }, at) => places[at].get(first + position - words[0].position));
    return found.every(Boolean) ? [{ start, end: (found.at(-1) as Highlight).end }] : [];
  });
  return joinTouching(phrases);
}

export function countMatchingWords(text: string, language: unknown, words: readonly QueryWord[]): number {
  return new Set(placesOf(text, language, words).filter(({ size }) => size > 0)).size;
}

/** For each word, where it stands by position. Words with one stem share a map. */
function placesOf(text: string, language: unknown, words: readonly QueryWord[]): Map<number, Highlight>[] {
  if (words.length === 0) return [];
  const analyze = analyzerFor(stemmingLanguage(language));
  const terms = words.map(({ word }) => analyze(word)[0]);
  const places = new Map(terms.map((term) => [term, new Map<number, Highlight>()]));
  // The text may be a whole book, and stemming takes longer than a look-up.
  const analyzed = new Map<string, string[]>();
  tokenize(text, 'index', (word, position, start, end) => {
    if (!analyzed.has(word)) analyzed.set(word, analyze(word));
    for (const term of analyzed.get(word) as string[]) places.get(term)?.set(position, { start, end });
  });
  return terms.map((term) => places.get(term) as Map<number, Highlight>);
}

function joinTouching(places: readonly Highlight[]): Highlight[] {
  const joined: Highlight[] = [];
  for (const { start, end } of places.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}
