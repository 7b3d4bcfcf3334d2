import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { hasCode, messageOf } from '../definitions/errors.js';

const LONGEST_PAUSE_SECONDS = 60;
const ERROR_BODY_BYTES = 64 * 1024;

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

export interface RetryRule {
  retries: number;
  appliesTo(error: StatusError): boolean;
}

const WHILE_BUSY: RetryRule = { retries: 4, appliesTo: (error) => error.isTemporary };

/** Like `fetch`, but a status other than 2xx is a `StatusError`. */
export async function fetchOk(url: URL | string, init: RequestInit): Promise<Response> {
  return ensureOk(await fetch(url, init));
}

export async function ensureOk(response: Response): Promise<Response> {
  if (response.ok) return response;
  // The status is the news, even if the body then breaks off.
  const { text } = await readText(response, ERROR_BODY_BYTES).catch(() => ({ text: '' }));
  throw new StatusError(response.status, text, pauseAskedBy(response.headers));
}

/** Stops reading once `maxBytes` are passed. */
export async function readText(response: Response, maxBytes: number): Promise<{ text: string; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks)), isWhole: size <= maxBytes };
}

/** In seconds. `Retry-After` holds those, or a date. */
function pauseAskedBy(headers: Headers): number {
  const asked = headers.get('retry-after') ?? '0';
  return Math.max(0, /^[\d.]+$/.test(asked) ? Number(asked) : (Date.parse(asked) - Date.now()) / 1000) || 0;
}

/** Tries again while the server is busy or drops the connection. A server that is not there fails at once. */
export function withRetries<Result>(
  attempt: () => Promise<Result>,
  signal?: AbortSignal,
  { retries, appliesTo }: RetryRule = WHILE_BUSY,
): Promise<Result> {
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
      const isTemporary = error instanceof StatusError ? appliesTo(error) : wasDropped(error);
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
