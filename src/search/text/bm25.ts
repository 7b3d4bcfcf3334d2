import type { Sql } from '../../store/store.js';
import type { QueryWord } from '../analysis/query-words.js';
import { searchableFields } from '../fields.js';
import type { FieldStatistics, IndexView } from '../index-view.js';
import { type Occurrences, occurrencesOfPhrase, occurrencesOfWord } from './occurrences.js';

const K1 = 1.2;
const B = 0.75;

export interface KeywordScores {
  /** By slot; 0 where nothing matched. */
  scores: Float64Array;
  /** What an entry of average length would score with each word once, in the field where that counts most. */
  fullMatch: number;
}

/** BM25 for each searchable field, weighted and summed. A phrase is scored as one term. */
export async function scoreKeywords(
  sql: Sql,
  view: IndexView,
  words: readonly QueryWord[],
  asPhrase: boolean,
): Promise<KeywordScores> {
  const { definition } = view.generation;
  const scores = new Float64Array(view.ids.length);
  let fullMatch = 0;
  for (const { name } of searchableFields(definition)) {
    const statistics = await view.fieldStatistics(sql, name);
    const weight = definition.weights?.[name] ?? 1;
    let total = 0;
    if (asPhrase) {
      total = addScores(scores, await occurrencesOfPhrase(sql, view, name, words), statistics, weight);
    } else {
      for (const { word } of words) {
        total += addScores(scores, await occurrencesOfWord(sql, view, name, word), statistics, weight);
      }
    }
    fullMatch = Math.max(fullMatch, total);
  }
  return { scores, fullMatch };
}

/** Returns the term's weighted inverse document frequency. */
function addScores(scores: Float64Array, found: Occurrences, field: FieldStatistics, weight: number): number {
  const { slots, frequencies } = found;
  const { lengths, entryCount, averageLength } = field;
  const rarity = weight * Math.log(1 + (entryCount - slots.length + 0.5) / (slots.length + 0.5));
  const perWord = (K1 * B) / averageLength;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index];
    const frequency = frequencies[index];
    scores[slot] += (rarity * frequency * (K1 + 1)) / (frequency + K1 * (1 - B) + perWord * lengths[slot]);
  }
  return rarity;
}
