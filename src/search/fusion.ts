import { NO_MATCH, scoreAtRank } from './ranking.js';
import type { KeywordScores } from './text/bm25.js';

/** The cosine at this rank stands for "unrelated". Models differ widely in where that lies. */
const BASELINE_RANK = 200;
/** The best keyword hit counts in full only if it has at least this share of a full match. */
const STRONG_MATCH = 0.6;
/** The plain cosine keeps this share of the vector score, which puts the passages below the baseline in order. */
const TAIL_SHARE = 0.01;

/**
 * The mean of the keyword and vector scores, each scaled to run from 0 to 1.
 * Fusing ranks instead would let a passage that shares one chance word with the question, and so is on both
 * lists, bury one that answers it in other words or in another language.
 */
export function fuse({ scores: keyword, fullMatch }: KeywordScores, cosines: Float64Array): Float64Array {
  const keywordScale = Math.max(scoreAtRank(keyword, 1), fullMatch * STRONG_MATCH);
  const baseline = scoreAtRank(cosines, BASELINE_RANK);
  const cosineScale = scoreAtRank(cosines, 1) - baseline;
  return keyword.map((score, slot) => {
    if (score === NO_MATCH && cosines[slot] === NO_MATCH) return NO_MATCH;
    const byWords = score === NO_MATCH ? 0 : score / keywordScale;
    const aboveBaseline = cosines[slot] > baseline ? (cosines[slot] - baseline) / cosineScale : 0;
    const nearness = Math.max(0, 1 + cosines[slot]) / 2;
    return (byWords + (1 - TAIL_SHARE) * aboveBaseline + TAIL_SHARE * nearness) / 2;
  });
}
