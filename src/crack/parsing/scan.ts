// Reading a file of any size through a window of its text. A scanner is a generator that gives documents, and asks
// for more text when it needs some, so that it reads as straight code and awaits nothing for each record.
import type { ParsedDocument } from './parse.js';

/** For one row, line, element or section. */
export const MOST_RECORD_CHARACTERS: number = 16_000_000;
export const TOO_LONG: string = `it is longer than the limit of ${MOST_RECORD_CHARACTERS / 1e6} million characters`;

const BATCH = { documents: 1000, characters: 2 ** 20 };

/** Yielded to have the window extended. */
export const MORE: unique symbol = Symbol('more');
export type Scan<Result = void> = Generator<ParsedDocument | typeof MORE, Result, void>;

export class TextWindow {
  text = '';
  /** Where the unread text starts, and the number of the line there. */
  at = 0;
  line = 1;
  /** The file ends where `text` does. */
  isLast = false;
  /** They go with the next document. */
  readonly warnings: string[] = [];
  private dropped = 0;

  get unread(): number {
    return this.text.length - this.at;
  }

  get charactersRead(): number {
    return this.dropped + this.at;
  }

  /** The unread text at least doubles, so that scanning a long record again each time stays linear. */
  async extend(pieces: AsyncIterator<string>): Promise<void> {
    const parts = [this.text.slice(this.at)];
    for (let wanted = this.unread || 1; wanted > 0 && !this.isLast; ) {
      const { done, value = '' } = await pieces.next();
      this.isLast = done === true;
      parts.push(value);
      wanted -= value.length;
    }
    this.dropped += this.at;
    this.text = parts.join('');
    this.at = 0;
  }

  /** The start of the unread text. */
  *lookAhead(characters: number): Scan<string> {
    while (!this.isLast && this.unread < characters) yield MORE;
    return this.text.slice(this.at, this.at + characters);
  }

  /** Undefined at the end of the file, and null for a line that is too long. */
  *takeLine(): Scan<string | null | undefined> {
    let isTooLong = false;
    let end = this.text.indexOf('\n', this.at);
    while (end < 0 && !this.isLast) {
      isTooLong ||= this.unread > MOST_RECORD_CHARACTERS;
      if (isTooLong) this.at = this.text.length;
      yield MORE;
      end = this.text.indexOf('\n', this.at);
    }
    if (this.unread === 0 && !isTooLong) return undefined;
    const line = this.text.slice(this.at, end < 0 ? undefined : end);
    this.at = end < 0 ? this.text.length : end + 1;
    this.line++;
    return isTooLong || line.length > MOST_RECORD_CHARACTERS ? null : line;
  }
}

/** What was read before a failure of the whole file is still given. */
export async function* batchesOf(
  scan: Scan,
  window: TextWindow,
  pieces: AsyncGenerator<string>,
): AsyncGenerator<ParsedDocument[]> {
  let batch: ParsedDocument[] = [];
  let batchStart = 0;
  let mayBeGarbled = false;
  try {
    for (const found of scan) {
      if (found === MORE) {
        await window.extend(pieces);
        mayBeGarbled ||= window.text.includes('\ufffd');
        continue;
      }
      if (mayBeGarbled && JSON.stringify(found.values).includes('\ufffd')) window.warnings.push(GARBLED);
      if (window.warnings.length > 0 && found.error === undefined) found.warnings = window.warnings.splice(0);
      if (batch.push(found) < BATCH.documents && window.charactersRead - batchStart < BATCH.characters) continue;
      yield batch;
      batch = [];
      batchStart = window.charactersRead;
    }
    if (batch.length > 0) yield batch;
  } catch (error) {
    if (batch.length > 0) yield batch;
    throw error;
  } finally {
    await pieces.return(undefined);
  }
}

export const GARBLED: string =
  'it holds "\ufffd", which stands for bytes that are not valid in the encoding of the rest of the file';

export function failed(place: string, error: string): ParsedDocument {
  return { values: {}, place, error };
}
