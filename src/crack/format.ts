import type { DocumentBuilder } from './builder.js';
import type { ExtractionOptions } from './extraction.js';
import type { InputFile } from './input-file.js';

/** What a format's reader is given. */
export interface Reading {
  file: InputFile;
  out: DocumentBuilder;
  options: ExtractionOptions;
  /** Appends an attachment or archive member. One that cannot be read becomes a warning. */
  embed(name: string, load: () => Uint8Array | Promise<Uint8Array>): Promise<void>;
  /** Restarts the time limit: call it after each page or sheet. */
  reportProgress(): void;
}

export interface Format {
  contentType: string;
  /** Lower case, without dots, separated by spaces. */
  extensions: string;
  /** Has no signature, so the name decides. */
  isText?: boolean;
  /** Has no natural language to detect. */
  isCode?: boolean;
  /** A reader throws `GristmillError` where it knows the cause; any other error is reported as corruption. */
  load(): Promise<{ read(reading: Reading): Promise<void> }>;
}
