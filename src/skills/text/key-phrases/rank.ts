import { stem } from 'porter2';
import type { Phrase } from './candidates.js';

/** The first phrases of a text count up to twice as much, since titles and openings state its subject. */
const OPENING_PHRASES = 10;
/** How much a word gains from being used often. Fitted on the Inspec abstracts. */
const USE_WEIGHT = 0.3;

/**
 * `phrases` are in the order of the text. A word weighs by how often and how early it is used, and a phrase by the
 * sum of its words, which favours the specific over the general. Forms of one phrase are given once, as first written.
 */
export function rankPhrases(phrases: readonly Phrase[]): string[] {
  const uses = new Map<string, number>();
  const distinct = new Map<string, { text: string; stems: string[] }>();
  for (const [position, phrase] of phrases.entries()) {
    const stems = phrase.filter((_, index) => index % 2 === 0).map((word) => stem(word.toLowerCase()));
    const weight = 1 + OPENING_PHRASES / (OPENING_PHRASES + position);
    for (const word of stems) uses.set(word, (uses.get(word) ?? 0) + weight);
    const key = stems.join(' ');
    if (!distinct.has(key)) distinct.set(key, { text: phrase.join(''), stems: [...new Set(stems)] });
  }
  return [...distinct.values()]
    .map(({ text, stems }) => ({
      text,
      score: stems.reduce((sum, word) => sum + 1 + USE_WEIGHT * Math.log(uses.get(word) ?? 1), 0),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ text }) => text);
}
