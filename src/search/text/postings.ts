// The bytes of a term block, which holds a run of sorted terms.
//
//   block      term count; byte length of the terms; the terms, joined by NUL;
//              for each term its entry count, postings length and positions length; the postings of each
//   postings   for each entry: (gap from the previous entry) * 2 + (1 if the term occurs once), else then the count
//   positions  kept apart, as few queries need them: for each entry, the gaps between the term's positions
import { ByteReader, ByteWriter, decodeText } from './bytes.js';

const MAX_BLOCK_TERMS = 128;
const MAX_BLOCK_BYTES = 8192;

export interface EncodedBlock {
  firstTerm: string;
  postings: Uint8Array;
  positions: Uint8Array;
}

/** Takes terms in order, each as its ascending entries and then `endTerm`. Positions go straight to `positions`. */
export class BlockWriter {
  readonly positions = new ByteWriter();
  private readonly postings = new ByteWriter();
  private readonly sizes = new ByteWriter();
  private terms: string[] = [];
  private entryCount = 0;
  private previousEntry = 0;
  private postingsStart = 0;
  private positionsStart = 0;

  constructor(private readonly emit: (block: EncodedBlock) => void) {}

  addEntry(entry: number, frequency: number): void {
    this.postings.writeNumber((entry - this.previousEntry) * 2 + (frequency === 1 ? 1 : 0));
    if (frequency > 1) this.postings.writeNumber(frequency);
    this.previousEntry = entry;
    this.entryCount++;
  }

  /** A term with no entries is left out. */
  endTerm(term: string): void {
    if (this.entryCount === 0) return;
    this.terms.push(term);
    this.sizes.writeNumber(this.entryCount);
    this.sizes.writeNumber(this.postings.length - this.postingsStart);
    this.sizes.writeNumber(this.positions.length - this.positionsStart);
    if (this.terms.length === MAX_BLOCK_TERMS || this.postings.length >= MAX_BLOCK_BYTES) this.flush();
    this.entryCount = this.previousEntry = 0;
    this.postingsStart = this.postings.length;
    this.positionsStart = this.positions.length;
  }

  flush(): void {
    if (this.terms.length === 0) return;
    const terms = Buffer.from(this.terms.join('\0'));
    const head = new ByteWriter();
    head.writeNumber(this.terms.length);
    head.writeNumber(terms.length);
    const postings = Buffer.concat([head.take(), terms, this.sizes.take(), this.postings.take()]);
    this.emit({ firstTerm: this.terms[0], postings, positions: this.positions.take() });
    this.terms = [];
  }
}

export class TermBlock {
  readonly terms: string[];
  /** For each term: its entry count, where its postings start, and where its positions start. */
  private readonly table: number[] = [];
  private readonly postingsBase: number;

  constructor(private readonly bytes: Uint8Array) {
    const reader = new ByteReader(bytes);
    const count = reader.readNumber();
    const termsLength = reader.readNumber();
    this.terms = decodeText(bytes, reader.at, reader.at + termsLength).split('\0');
    reader.at += termsLength;
    for (let term = 0, postings = 0, positions = 0; term < count; term++) {
      this.table.push(reader.readNumber(), postings, positions);
      postings += reader.readNumber();
      positions += reader.readNumber();
    }
    this.postingsBase = reader.at;
  }

  postings(term: number): Postings {
    const [count, start, positionsStart] = [this.table[term * 3], this.table[term * 3 + 1], this.table[term * 3 + 2]];
    return new Postings(new ByteReader(this.bytes, this.postingsBase + start), count, positionsStart);
  }
}

/** A cursor over the entries that hold one term, deleted ones included. */
export class Postings {
  entry = 0;
  frequency = 0;

  constructor(
    private readonly reader: ByteReader,
    public remaining: number,
    readonly positionsStart: number,
  ) {}

  next(): boolean {
    if (this.remaining === 0) return false;
    this.remaining--;
    const code = this.reader.readNumber();
    this.entry += code >>> 1;
    this.frequency = code & 1 ? 1 : this.reader.readNumber();
    return true;
  }
}
