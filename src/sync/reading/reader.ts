import type { ParsedDocument } from '../../crack/parsing/parse.js';
import type { Source, SourceItem } from '../../sources/source.js';

export interface SourceDocument extends ParsedDocument {
  /** The source marks it as gone. */
  deleted?: boolean;
  /** How much text it has, where that is known. */
  characters?: number;
}

/** An item that is sound, and has nothing to index. */
export interface Skip {
  skipReason: string;
}

export interface OpenedItem {
  /** A digest of all that the document depends on. */
  content: string;
  /** Without `isLate`, it may give undefined to be put off until the rest is searchable. */
  parse(isLate: boolean): Promise<SourceDocument | Skip | undefined>;
}

/** For items that are one document each. */
export interface SingleReader {
  open(source: Source, item: SourceItem): Promise<OpenedItem | Skip>;
}

export interface PartsRead {
  batches: AsyncIterable<SourceDocument[]>;
  bytesRead(): number;
  /** Once `batches` has ended. `gone`: the source marks the whole item as deleted. */
  outcome(): { complete: boolean; mark?: string; gone?: boolean };
}

/** For items that hold many. */
export interface PartsReader {
  /** The item is all that the source has. */
  isWholeSource?: boolean;
  /** Whether anything reads this child of `/document`. */
  isRead(name: string): boolean;
  read(item: SourceItem, since: string | undefined): Promise<PartsRead | Skip>;
}

export type ItemReader = SingleReader | PartsReader;
