import type { Sql } from '../../store/store.js';
import { analyzerFor } from '../analysis/analyzer.js';
import type { QueryWord } from '../analysis/query-words.js';
import type { IndexView } from '../index-view.js';
import { ByteReader } from './bytes.js';
import type { Postings } from './postings.js';

/** The live entries that hold a word or phrase in one field, in no set order, and how often each does. */
export interface Occurrences {
  slots: Int32Array;
  frequencies: Int32Array;
}

interface SegmentPostings {
  base: number;
  postings: Postings;
  positions(): Promise<Uint8Array>;
}

/** Looks a word up under each language's stem of it. An entry has one language, so no entry comes twice. */
async function findWord(sql: Sql, view: IndexView, field: string, word: string): Promise<SegmentPostings[]> {
  const found: SegmentPostings[] = [];
  const terms = new Map<string, string>();
  for (const { reader, base } of view.segments) {
    for (const language of Object.keys((await reader.directory(sql))[field] ?? {})) {
      if (!terms.has(language)) terms.set(language, analyzerFor(language)(word)[0] ?? '');
      const match = await reader.find(sql, field, language, terms.get(language) as string);
      if (!match) continue;
      found.push({
        base,
        postings: match.postings,
        positions: () => reader.positions(sql, field, language, match.block),
      });
    }
  }
  return found;
}

export async function occurrencesOfWord(sql: Sql, view: IndexView, field: string, word: string): Promise<Occurrences> {
  return readLive(await findWord(sql, view, field, word), view.live);
}

function readLive(found: readonly SegmentPostings[], live: Uint8Array): Occurrences {
  const most = found.reduce((sum, { postings }) => sum + postings.remaining, 0);
  const slots = new Int32Array(most);
  const frequencies = new Int32Array(most);
  let count = 0;
  for (const { base, postings } of found) {
    while (postings.next()) {
      slots[count] = base + postings.entry;
      frequencies[count] = postings.frequency;
      count += live[base + postings.entry];
    }
  }
  return { slots: slots.subarray(0, count), frequencies: frequencies.subarray(0, count) };
}

export async function occurrencesOfPhrase(
  sql: Sql,
  view: IndexView,
  field: string,
  words: readonly QueryWord[],
): Promise<Occurrences> {
  const lookups: { position: number; found: SegmentPostings[]; size: number }[] = [];
  for (const { word, position } of words) {
    const found = await findWord(sql, view, field, word);
    lookups.push({ position, found, size: found.reduce((sum, { postings }) => sum + postings.remaining, 0) });
  }
  // By slot, the positions at which the phrase may still start. The rarest word goes first, to keep this small.
  let starts: Map<number, Set<number>> | undefined;
  for (const { position, found } of lookups.sort((a, b) => a.size - b.size)) {
    const surviving = new Map<number, Set<number>>();
    for (const { base, postings, positions } of found) {
      const gaps = new ByteReader(await positions(), postings.positionsStart);
      while (postings.next()) {
        const slot = base + postings.entry;
        const possible = starts?.get(slot);
        if (starts ? !possible : !view.live[slot]) {
          gaps.skipNumbers(postings.frequency);
          continue;
        }
        const kept = new Set<number>();
        for (let left = postings.frequency, start = -position; left > 0; left--) {
          start += gaps.readNumber();
          if (!possible || possible.has(start)) kept.add(start);
        }
        if (kept.size > 0) surviving.set(slot, kept);
      }
    }
    starts = surviving;
  }
  return {
    slots: Int32Array.from(starts?.keys() ?? []),
    frequencies: Int32Array.from(starts?.values() ?? [], (kept) => kept.size),
  };
}
