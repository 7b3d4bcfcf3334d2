// BM25 from its definition, with no index. It shares only the analysis of words with the product.
import type { Entry, FieldValue, IndexDefinition } from '../../src/definitions/index-definition.js';
import type { TextQuery } from '../../src/definitions/query.js';
import { analyzerFor } from '../../src/search/analysis/analyzer.js';
import { stemmingLanguage } from '../../src/search/analysis/languages.js';
import { type QueryWord, queryWords } from '../../src/search/analysis/query-words.js';
import { tokenize } from '../../src/search/analysis/tokenizer.js';

/** For each value of a field, the terms at each position. */
type Analysed = string[][][];

const analysed = new WeakMap<Entry, Map<string, Analysed>>();
const termsByWord = new Map<string, string[]>();

function termsOf(word: string, language: FieldValue): string[] {
  const key = `${language} ${word}`;
  if (!termsByWord.has(key)) termsByWord.set(key, analyzerFor(stemmingLanguage(language))(word));
  return termsByWord.get(key)!;
}

function analyse(entry: Entry, field: string): Analysed {
  const fields = analysed.get(entry) ?? new Map<string, Analysed>();
  analysed.set(entry, fields);
  if (!fields.has(field)) {
    const values = ([entry.fields[field] ?? []].flat() as string[]).map((text) => {
      const positions: string[][] = [];
      tokenize(text, 'index', (word, position) => {
        positions[position] = [...(positions[position] ?? []), ...termsOf(word, entry.fields.language)];
      });
      return positions;
    });
    fields.set(field, values);
  }
  return fields.get(field)!;
}

function frequency(entry: Entry, field: string, phrase: readonly QueryWord[]): number {
  const terms = phrase.map(({ word }) => termsOf(word, entry.fields.language)[0]);
  let count = 0;
  for (const positions of analyse(entry, field)) {
    for (let start = 0; start < positions.length; start++) {
      if (phrase.every(({ position }, at) => positions[start + position]?.includes(terms[at]))) count++;
    }
  }
  return count;
}

function commonestLanguages(entries: readonly Entry[]): string[] {
  const languages = entries.map(({ fields }) => (fields.language ?? 'en') as string);
  const uses = (language: string): number => languages.filter((other) => other === language).length;
  return [...new Set(languages)].sort().sort((a, b) => uses(b) - uses(a));
}

export function plainBm25(index: IndexDefinition, entries: readonly Entry[], query: TextQuery): Map<Entry, number> {
  const words = queryWords(query, commonestLanguages(entries));
  const phrases = query.kind === 'phrase' ? [words] : words.map(({ word }) => [{ word, position: 0 }]);
  const scores = new Map<Entry, number>();
  for (const { name } of index.fields.filter((field) => field.searchable)) {
    const lengths = entries.map((entry) => analyse(entry, name).reduce((sum, value) => sum + value.length, 0));
    const filled = lengths.filter((length) => length > 0).length;
    const average = lengths.reduce((sum, length) => sum + length, 0) / filled;
    for (const phrase of phrases.filter(({ length }) => length > 0)) {
      const frequencies = entries.map((entry) => frequency(entry, name, phrase));
      const holders = frequencies.filter((count) => count > 0).length;
      const idf = Math.log(1 + (filled - holders + 0.5) / (holders + 0.5));
      frequencies.forEach((count, at) => {
        if (count === 0) return;
        const saturated = (count * 2.2) / (count + 1.2 * (0.25 + (0.75 * lengths[at]) / average));
        scores.set(entries[at], (scores.get(entries[at]) ?? 0) + (index.weights?.[name] ?? 1) * idf * saturated);
      });
    }
  }
  return scores;
}
