import { shareTurn } from '../../../processes/turns.js';
import { nextGap, piecesOf, type Span, spanOf } from '../spans.js';

export interface Finding extends Span {
  category: string;
  subcategory?: string;
  score: number;
}

export type Finder = (text: string) => Finding[];

/** Rules have no probabilities. These scores rank them, so that `minimumPrecision` drops the loosest first. */
export const SCORES = {
  /** It has a check digit, or a form that nothing else has. */
  validated: 0.95,
  patterned: 0.8,
  possible: 0.5,
};

const WINDOW_LENGTH = 2000;
/** Longer than any finding with a space in it. */
const MARGIN = 150;
/** How far a window goes on to take in the whole of a word, such as a long URL. */
const LONGEST_WORD = 4000;

/** A finder for a global pattern. With the flag `d`, a group named `value` is the part to report. */
export function patternFinder(
  pattern: RegExp,
  kind: Omit<Finding, keyof Span>,
  isValid: (found: string) => boolean = () => true,
): Finder {
  return (text) =>
    Array.from(text.matchAll(pattern), (match) => {
      const value = match.indices?.groups?.value;
      return { ...kind, ...(value ? { start: value[0], end: value[1] } : spanOf(match)) };
    }).filter(({ start, end }) => isValid(text.slice(start, end)));
}

/** Runs finders on overlapping windows, so that none can take more than linear time. Earlier finders come first. */
export async function findAll(text: string, finders: readonly Finder[]): Promise<Finding[]> {
  const byFinder = finders.map((): Finding[] => []);
  for (const { start, end } of piecesOf(text, WINDOW_LENGTH)) {
    const from = Math.max(0, start - MARGIN);
    const window = text.slice(from, nextGap(text, end + MARGIN, LONGEST_WORD));
    for (const [index, find] of finders.entries()) {
      for (const finding of find(window)) {
        const placed = { ...finding, start: finding.start + from, end: finding.end + from };
        if (placed.start >= start && placed.start < end) byFinder[index].push(placed);
      }
    }
    await shareTurn();
  }
  return byFinder.flat();
}
