import { type Finding, placeOf } from './pipeline.js';

/** What went wrong, in terms a caller can act on. */
export type ErrorCode =
  /** The caller's mistake: an option, a filter or a definition. */
  | 'invalid'
  | 'notFound'
  /** A folder, model or endpoint cannot be reached now. */
  | 'unavailable'
  | 'unsupported'
  | 'empty'
  | 'corrupt'
  | 'encrypted'
  | 'tooLarge'
  | 'timedOut'
  | 'crashed'
  /** Another run took over the pipeline. */
  | 'superseded';

/** An expected failure, with a message fit to show a user. Anything else that is thrown is a bug or an I/O error. */
export class GristmillError extends Error {
  override readonly name: string = 'GristmillError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Definitions that cannot run. Its message lists the errors, and `findings` has the warnings too. */
export class DefinitionError extends GristmillError {
  constructor(readonly findings: readonly Finding[]) {
    const errors = findings.filter(({ severity }) => severity === 'error');
    super('invalid', errors.map((finding) => `${placeOf(finding)}: ${finding.message}`).join('\n'));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
