import { messageOf } from '../definitions/errors.js';

/** One line for a failure of an SDK or driver. Later lines hold request ids, and may hold what was signed. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return causeOf(error.errors[0]);
  const { code, name, $metadata } = Object(error);
  const line = messageOf(error).trim().split(/\r?\n/)[0] || String(code ?? name);
  // An answer from S3 may have nothing but its status.
  return $metadata?.httpStatusCode ? `HTTP ${$metadata.httpStatusCode} ${line}` : line;
}
