import { findWords, type PlaceSink } from '../analysis/tokenizer.js';
import type { BlockWriter } from './postings.js';
import { NO_TERM, type Vocabulary } from './vocabulary.js';

/** Keeps a phrase from matching across two values of a collection. */
const VALUE_GAP = 100;

/** Turns one field of a batch of entries, all in one language, into sorted terms with their postings. */
export class Inverter {
  /** Every occurrence, in reading order, as three numbers: term, entry, position. */
  private occurrences = new Int32Array(3 * 1024);
  private used = 0;
  private text = '';
  private entry = 0;
  private basePosition = 0;

  constructor(private readonly vocabulary: Vocabulary) {}

  /** Entries come in ascending order. Returns the field's length in words. */
  add(entry: number, values: readonly string[]): number {
    let length = 0;
    this.entry = entry;
    this.basePosition = 0;
    for (const value of values) {
      this.text = value;
      const words = findWords(value, 'index', this.addWord);
      length += words;
      this.basePosition += words + VALUE_GAP;
    }
    return length;
  }

  writeTo(writer: BlockWriter): void {
    const { starts, grouped } = this.groupByTerm();
    const { terms } = this.vocabulary;
    const present: number[] = [];
    for (let number = 0; number < terms.length; number++) if (starts[number] < starts[number + 1]) present.push(number);
    for (const number of present.sort((a, b) => (terms[a] < terms[b] ? -1 : 1))) {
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
      writer.endTerm(terms[number]);
    }
    writer.flush();
  }

  private readonly addWord: PlaceSink = (word, position, start, end) => {
    const { vocabulary } = this;
    const found = word === undefined ? vocabulary.find(this.text, start, end) : vocabulary.find(word, 0, word.length);
    this.addTerm(vocabulary.firstTerm(found), position);
    this.addTerm(vocabulary.secondTerm(found), position);
  };

  private addTerm(term: number, position: number): void {
    if (term === NO_TERM) return;
    if (this.used === this.occurrences.length) this.grow();
    this.occurrences[this.used++] = term;
    this.occurrences[this.used++] = this.entry;
    this.occurrences[this.used++] = this.basePosition + position;
  }

  private grow(): void {
    const grown = new Int32Array(this.used * 2);
    grown.set(this.occurrences);
    this.occurrences = grown;
  }

  /** A counting sort. `grouped` holds pairs of entry and position; a term's run from `starts[term]` to the next's. */
  private groupByTerm(): { starts: Int32Array; grouped: Int32Array } {
    const { occurrences, used } = this;
    const starts = new Int32Array(this.vocabulary.terms.length + 1);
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
