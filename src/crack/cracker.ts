import { availableParallelism } from 'node:os';
import { ProcessPool } from '../processes/pool.js';
import type { Extraction, ExtractionOptions } from './extraction.js';
import { formatNamed } from './formats/registry.js';

/** Raise it when the same bytes would crack to another result, so that indexed documents are read again. */
export const CRACKER_VERSION: number = 1;

/** `forOcr`: the images whose text would otherwise be lost. `all`: every picture, normalized. */
export type ImageMode = 'none' | 'forOcr' | 'all';

export interface CrackRequest {
  /** A file name or path. Only its last part counts, as a hint of the format. */
  name: string;
  bytes: Uint8Array;
  images: ImageMode;
  /** With these, a file without text is a document with empty content, not a failure. */
  options?: ExtractionOptions;
}

export interface CrackerOptions {
  /** How long a parser may go without finishing a page, sheet or member. */
  timeoutMs?: number;
  /** For each parser process. */
  memoryLimitBytes?: number;
}

const MOST_PARSERS = 8;
/** Small files queued in each parser, so that it works on while this process writes a transaction. */
const DEPTH = 96;
const TEXT_BYTES_PER_SLOT = 16 * 1024;
const BINARY_BYTES_PER_SLOT = 4 * 1024;

/** Turns files into text in child processes, so that a parser which hangs or crashes costs one file. */
export class Cracker {
  private readonly pool: ProcessPool<CrackRequest, Extraction>;

  constructor({ timeoutMs = 120_000, memoryLimitBytes = 1.5 * 2 ** 30 }: CrackerOptions = {}) {
    this.pool = new ProcessPool({
      entry: '#dist/crack/child.js',
      role: 'the parser',
      size: Math.min(availableParallelism(), MOST_PARSERS),
      depth: DEPTH,
      idleMs: 1000,
      timeoutMs,
      memoryLimitBytes,
      // V8 would otherwise let garbage grow to several times what is live.
      execArgv: ['--max-semi-space-size=2', '--heap-growing-percent=30', '--single-threaded-gc'],
      // One native thread and one arena, so that what a large file freed is reused by the next.
      // Skia draws no text here.
      env: { UV_THREADPOOL_SIZE: '1', MALLOC_ARENA_MAX: '1', DISABLE_SYSTEM_FONTS_LOAD: '1' },
    });
  }

  /** Rejects with a `GristmillError` whose message gives the cause but not the file's name. */
  crack({ name, bytes, images, options }: CrackRequest): Promise<Extraction> {
    const bytesPerSlot = formatNamed(name)?.isText ? TEXT_BYTES_PER_SLOT : BINARY_BYTES_PER_SLOT;
    return this.pool.run(
      { name, bytes, images, options },
      images === 'all' ? DEPTH : Math.min(DEPTH, 1 + bytes.length / bytesPerSlot),
    );
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
