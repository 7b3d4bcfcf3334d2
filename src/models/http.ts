import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { hasCode, messageOf } from '../definitions/errors.js';

const LONGEST_PAUSE_SECONDS = 60;

export class StatusError extends Error {
  constructor(
    readonly status: number,
    readonly body: string,
    readonly retryAfterSeconds: number,
  ) {
    super(`status ${status}`);
  }

  get isTemporary(): boolean {
    return this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/** Like `fetch`, but a status other than 2xx is a `StatusError`. */
export async function fetchOk(url: URL | string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.ok) return response;
  throw new StatusError(response.status, await response.text(), Number(response.headers.get('retry-after')) || 0);
}

/** Tries again while the server is busy or drops the connection. A server that is not there fails at once. */
export function withRetries<Result>(attempt: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
  const retries = 4;
  // p-retry gives up on a TypeError, which is how fetch reports a dropped connection.
  const run = () =>
    attempt().catch((error: unknown) => {
      throw error instanceof TypeError ? new Error(reasonOf(error), { cause: error.cause }) : error;
    });
  return pRetry(run, {
    retries,
    minTimeout: 250,
    signal,
    async onFailedAttempt(error) {
      const isTemporary = error instanceof StatusError ? error.isTemporary : wasDropped(error);
      if (!isTemporary || error.attemptNumber > retries) throw error;
      if (error instanceof StatusError) {
        await sleep(1000 * Math.min(error.retryAfterSeconds, LONGEST_PAUSE_SECONDS), undefined, { signal });
      }
    },
  });
}

function wasDropped(error: Error): boolean {
  return hasCode(error.cause, 'ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_BODY_TIMEOUT');
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
export function reasonOf(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : (cause ?? error));
}
