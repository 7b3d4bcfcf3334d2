import type { ErrorCode } from '../definitions/errors.js';

/** A child takes requests one at a time, in order, so a reply needs no id. */
export type Reply<Result> =
  | { kind: 'result'; result: Result }
  | { kind: 'error'; code: ErrorCode | undefined; message: string }
  /** The task is long but alive: its time limit starts again. */
  | { kind: 'progress' };

export const MEMORY_LIMIT_VARIABLE = 'GRISTMILL_CHILD_MEMORY_BYTES';

/** What a child's watchdog writes to stderr before it ends the child. */
export const OUT_OF_MEMORY_MARK = 'out of memory';
