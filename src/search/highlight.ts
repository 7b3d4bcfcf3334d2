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
  if (words.length === 0) return [];
  const analyze = analyzerFor(stemmingLanguage(language));
  const terms = words.map(({ word }) => analyze(word)[0]);
  const places = new Map(terms.map((term) => [term, new Map<number, Highlight>()]));
  tokenize(text, 'index', (word, position, start, end) => {
    for (const term of analyze(word)) places.get(term)?.set(position, { start, end });
  });
  if (!asPhrase) return joinTouching([...places.values()].flatMap((byPosition) => [...byPosition.values()]));

  const phrases = [...(places.get(terms[0]) ?? [])].flatMap(([first, { start }]): Highlight[] => {
    const found = words.map(({ position }, at) => places.get(terms[at])?.get(first + position - words[0].position));
    return found.every(Boolean) ? [{ start, end: (found.at(-1) as Highlight).end }] : [];
  });
  return joinTouching(phrases);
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
