import { analyzerFor } from './analysis/analyzer.js';
import { stemmingLanguage } from './analysis/languages.js';
import type { QueryWord } from './analysis/query-words.js';
import { tokenize } from './analysis/tokenizer.js';

/** UTF-16 offsets; `end` is exclusive. */
export interface Highlight {
  start: number;
  end: number;
}

/** Where `text` holds any form of the words: ascending, and never overlapping. */
export function highlight(text: string, language: unknown, words: readonly QueryWord[]): Highlight[] {
  if (words.length === 0) return [];
  const analyze = analyzerFor(stemmingLanguage(language));
  const wanted = new Set(words.map(({ word }) => analyze(word)[0]));
  const highlights: Highlight[] = [];
  tokenize(text, 'index', (word, _position, start, end) => {
    if (!analyze(word).some((term) => wanted.has(term))) return;
    const last = highlights.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else highlights.push({ start, end });
  });
  return highlights;
}
