// What tables and collections have in common.
import { GristmillError } from '../definitions/errors.js';
import type { IndexerConfiguration } from '../definitions/indexer.js';
import { causeOf } from './remote-errors.js';

/** A transaction may commit long after the time that it wrote into its rows. Each read goes back this far. */
export const LATE_COMMIT_MS = 15 * 60_000;

/** `subject` is a digest of all that gives a position its meaning. */
export function writeMark(subject: string, position: unknown): string {
  return JSON.stringify([subject, position]);
}

/** Undefined for a mark that was made for another subject. */
export function readMark<Position>(subject: string, mark: string | undefined): Position | undefined {
  return mark?.startsWith(`["${subject}",`) ? JSON.parse(mark)[1] : undefined;
}

export function queryTimeoutOf({ queryTimeout = '00:05:00' }: IndexerConfiguration): number {
  const parts = queryTimeout.match(/^(?:(\d)\.)?(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?$/) ?? [];
  const [days, hours, minutes, seconds] = [1, 2, 3, 4].map((at) => Number(parts[at] ?? 0));
  const total = (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
  if (total > 0) return total;
  throw new GristmillError('invalid', `queryTimeout must be hh:mm:ss and above zero, not "${queryTimeout}"`);
}

/** Waits for a server until the time is up or the job stops. Time spent on skills between two waits does not count. */
export type Patience = <Answer>(answer: Promise<Answer>) => Promise<Answer>;

export function patienceOf(timeoutMs: number, signal: AbortSignal): Patience {
  return <Answer>(answer: Promise<Answer>) => {
    const finished = new AbortController();
    return new Promise<Answer>((resolve, reject) => {
      const late = `no answer within ${timeoutMs / 1000} s, which queryTimeout raises`;
      const timer = setTimeout(() => reject(new GristmillError('timedOut', late)), timeoutMs);
      finished.signal.addEventListener('abort', () => clearTimeout(timer));
      signal.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal });
      // A driver's own code, such as ENOENT, would be taken for that of a file.
      answer.then(resolve, (cause) =>
        reject(cause instanceof GristmillError ? cause : new GristmillError('unavailable', causeOf(cause), { cause })),
      );
      signal.throwIfAborted();
    }).finally(() => finished.abort());
  };
}
