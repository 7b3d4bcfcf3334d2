import type { Analyzer } from '../analysis/analyzer.js';
import { tokenize } from '../analysis/tokenizer.js';
import type { BlockWriter } from './postings.js';

/** Keeps a phrase from matching across two values of a collection. */
const VALUE_GAP = 100;

/** Turns one field of a batch of entries, all in one language, into sorted terms with their postings. */
export class Inverter {
  private readonly termsOfWord = new Map<string, number[]>();
  private readonly termNumbers = new Map<string, number>();
  /** Every occurrence, in reading order, as three numbers: term, entry, position. */
  private occurrences = new Int32Array(3 * 1024);
  private used = 0;
  private entry = 0;
  private basePosition = 0;

  constructor(private readonly analyze: Analyzer) {}

  /** Entries come in ascending order. Returns the field's length in words. */
  add(entry: number, values: readonly string[]): number {
    let length = 0;
    this.entry = entry;
    this.basePosition = 0;
    for (const value of values) {
      const words = tokenize(value, 'index', this.addWord);
      length += words;
      this.basePosition += words + VALUE_GAP;
    }
    return length;
  }

  writeTo(writer: BlockWriter): void {
    const { starts, grouped } = this.groupByTerm();
    for (const term of [...this.termNumbers.keys()].sort()) {
      const number = this.termNumbers.get(term) as number;
      const end = starts[number + 1];
      for (let at = starts[number]; at < end; ) {
        const entry = grouped[at];
        let frequency = 0;
        for (let previous = 0; at < end && grouped[at] === entry; at += 2, frequency++) {
          writer.positions.writeNumber(grouped[at + 1] - previous);
          previous = grouped[at + 1];
        }
        writer.addEntry(entry, frequency);
      }
      writer.endTerm(term);
    }
    writer.flush();
  }

  private readonly addWord = (word: string, position: number): void => {
    const terms = this.termsOfWord.get(word) ?? this.learn(word);
    for (let index = 0; index < terms.length; index++) {
      if (this.used === this.occurrences.length) this.grow();
      this.occurrences[this.used++] = terms[index];
      this.occurrences[this.used++] = this.entry;
      this.occurrences[this.used++] = this.basePosition + position;
    }
  };

  private learn(word: string): number[] {
    const numbers = this.analyze(word).map((term) => {
      if (!this.termNumbers.has(term)) this.termNumbers.set(term, this.termNumbers.size);
      return this.termNumbers.get(term) as number;
    });
    this.termsOfWord.set(word, numbers);
    return numbers;
  }

  private grow(): void {
    const grown = new Int32Array(this.used * 2);
    grown.set(this.occurrences);
    this.occurrences = grown;
  }

  /** A counting sort. `grouped` holds pairs of entry and position; a term's run from `starts[term]` to the next's. */
  private groupByTerm(): { starts: Int32Array; grouped: Int32Array } {
    const { occurrences, used } = this;
    const starts = new Int32Array(this.termNumbers.size + 1);
    for (let at = 0; at < used; at += 3) starts[occurrences[at] + 1] += 2;
    for (let term = 1; term < starts.length; term++) starts[term] += starts[term - 1];
    const next = starts.slice();
    const grouped = new Int32Array((used / 3) * 2);
    for (let at = 0; at < used; at += 3) {
      const to = next[occurrences[at]];
      next[occurrences[at]] = to + 2;
      grouped[to] = occurrences[at + 1];
      grouped[to + 1] = occurrences[at + 2];
    }
    return { starts, grouped };
  }
}
