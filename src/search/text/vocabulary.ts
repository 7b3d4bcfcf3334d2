import { type Analyzer, analyzerFor, MAX_WORD_LENGTH } from '../analysis/analyzer.js';

export const NO_TERM = -1;

/** The numbers in a word's record, which its characters follow. */
const [HASH, LENGTH, FIRST_TERM, SECOND_TERM, CHARACTERS] = [0, 1, 2, 3, 4];
/** Past this many words in all the vocabularies, the largest starts again. */
const MAX_WORDS_KEPT = 200_000;
/** Random, so that no document can be written to make its words collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

const vocabularies = new Map<string, Vocabulary>();

/**
 * Kept from one segment to the next, so that a word is stemmed once. Each field has its own, so that a field of
 * unique ids does not crowd out the words of prose.
 */
export function vocabularyFor(field: string, language: string): Vocabulary {
  if ([...vocabularies.values()].reduce((sum, { size }) => sum + size, 0) > MAX_WORDS_KEPT) {
    const [largest] = [...vocabularies].reduce((a, b) => (b[1].size > a[1].size ? b : a));
    vocabularies.delete(largest);
  }
  const name = `${field}:${language}`;
  const vocabulary = vocabularies.get(name) ?? new Vocabulary(analyzerFor(language));
  vocabularies.set(name, vocabulary);
  return vocabulary;
}

/** Numbers the terms of words. It finds a word where it stands in its text: a `Map` would need a string for each. */
export class Vocabulary {
  /** By number. */
  readonly terms: string[] = [];
  size = 0;
  private readonly termNumbers = new Map<string, number>();
  /** Open addressing: where a record starts, or 0. */
  private slots = new Int32Array(1024);
  private records = new Int32Array(4096);
  private used = 1;

  constructor(private readonly analyze: Analyzer) {}

  /** A handle on the word from `start` to `end`. */
  find(text: string, start: number, end: number): number {
    const { slots, records } = this;
    const length = Math.min(end - start, MAX_WORD_LENGTH);
    let hash = SEED;
    for (let at = 0; at < length; at++)
      hash = Math.imul(hash ^ (hash >>> 15) ^ text.charCodeAt(start + at), 0x9e3779b1);
    hash ^= hash >>> 16;
    for (let slot = hash & (slots.length - 1); slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1)) {
      const word = slots[slot];
      if (records[word + HASH] !== hash || records[word + LENGTH] !== length) continue;
      let same = 0;
      while (same < length && records[word + CHARACTERS + same] === text.charCodeAt(start + same)) same++;
      if (same === length) return word;
    }
    return this.learn(text, start, length, hash);
  }

  firstTerm(word: number): number {
    return this.records[word + FIRST_TERM];
  }

  secondTerm(word: number): number {
    return this.records[word + SECOND_TERM];
  }

  private learn(text: string, start: number, length: number, hash: number): number {
    const codes: number[] = [];
    for (let at = 0; at < length; at++) codes.push(text.charCodeAt(start + at));
    // A slice of the text would keep the whole document in memory.
    const terms = this.analyze(String.fromCharCode(...codes));
    const word = this.used;
    this.used += CHARACTERS + length;
    if (this.used > this.records.length) {
      const grown = new Int32Array(this.used * 2);
      grown.set(this.records);
      this.records = grown;
    }
    const { records } = this;
    records[word + HASH] = hash;
    records[word + LENGTH] = length;
    records[word + FIRST_TERM] = this.numberOf(terms.at(0));
    records[word + SECOND_TERM] = this.numberOf(terms.at(1));
    for (let at = 0; at < length; at++) records[word + CHARACTERS + at] = codes[at];
    if (++this.size * 2 > this.slots.length) {
      const { slots } = this;
      this.slots = new Int32Array(slots.length * 4);
      for (const known of slots) if (known !== 0) this.place(known);
    }
    this.place(word);
    return word;
  }

  private place(word: number): void {
    const mask = this.slots.length - 1;
    let slot = this.records[word + HASH] & mask;
    while (this.slots[slot] !== 0) slot = (slot + 1) & mask;
    this.slots[slot] = word;
  }

  private numberOf(term: string | undefined): number {
    if (term === undefined) return NO_TERM;
    const number = this.termNumbers.get(term) ?? this.terms.push(term) - 1;
    if (number === this.termNumbers.size) this.termNumbers.set(term, number);
    return number;
  }
}
