// A call to an endpoint that the user named. No message holds a header's value or any of the URL's query.
import { setMaxListeners } from 'node:events';
import { type ErrorCode, GristmillError } from '../definitions/errors.js';
import { once } from '../definitions/once.js';
import { ensureOk, type RetryRule, readText, reasonOf, StatusError, withRetries } from './http.js';

const MOST_REPLY_MB = 256;
const QUOTED_LENGTH = 300;
/** So much more than is quoted that a secret across the cut is still found. */
const SEARCHED_LENGTH = 32_000;
/** A shorter secret is hidden only where it is a whole word, or `?v=1` would garble every number. */
const DISTINCT_LENGTH = 8;

export interface JsonEndpoint {
  url: URL;
  /** Names it in messages. Default: the URL without its query. */
  name?: string;
  method?: 'POST' | 'PUT';
  headers: Readonly<Record<string, string>>;
  /** Asked before each call for a bearer token. */
  token?(): Promise<string>;
  /** What to check after a 401 or 403. */
  keyName?: string;
  /** For each attempt, until the end of the reply. */
  timeoutMs: number;
  retry?: RetryRule;
  /** How many redirects to follow, all within the URL's origin. Default 0. */
  redirects?: number;
}

export interface JsonReply {
  json: unknown;
  status: number;
  /** In lower case, without parameters. */
  mediaType: string;
  /** The start of something that the endpoint said, on one line and without secrets. */
  quote(text: string, length?: number): string;
  /** For a reply that breaks the protocol: "answered 200, but", `problem`, and the reply or the `part` of it at fault. */
  wrong(problem: string, part?: unknown): CallError;
}

/** It keeps no cause, which might hold a secret. */
export class CallError extends GristmillError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly status?: number,
  ) {
    super(code, message);
  }
}

/** `body` is JSON. Rejects with a `CallError`, or with the reason of `signal`. */
export async function callJson(endpoint: JsonEndpoint, body: string, signal: AbortSignal): Promise<JsonReply> {
  const { url, name = url.origin + url.pathname, timeoutMs, keyName } = endpoint;
  const headers = { ...endpoint.headers };
  const hideSecrets = once(() => secretHider(url, headers));
  function quote(text: string, length: number = QUOTED_LENGTH): string {
    const start = hideSecrets()(text.slice(0, SEARCHED_LENGTH));
    return (
      start
        .replace(/[\s\p{Cc}]+/gu, ' ')
        .trim()
        .slice(0, length) || '(no body)'
    );
  }

  function explain(error: unknown): never {
    signal.throwIfAborted();
    if (error instanceof StatusError) {
      const { status, body, isTemporary } = error;
      let message = `${name} answered ${status}: ${quote(body)}`;
      if (status < 400) message += ' The redirect was not followed: give the final URL.';
      if (keyName && (status === 401 || status === 403)) message += ` Check ${keyName}.`;
      throw new CallError(isTemporary ? 'unavailable' : 'invalid', message, status);
    }
    if (error instanceof Error && error.name === 'TimeoutError') {
      throw new CallError('timedOut', `${name} timed out: it did not answer within ${timeoutMs / 1000} s`);
    }
    throw new CallError('unavailable', `Cannot call ${name} (${quote(reasonOf(error))})`);
  }

  if (endpoint.token) headers.authorization = `Bearer ${await endpoint.token().catch(explain)}`;
  // Every call under way listens to it, and Node would warn of a leak at the eleventh.
  setMaxListeners(0, signal);
  const attempt = () => exchange({ ...endpoint, headers }, body, signal);
  const { response, text, isWhole } = await withRetries(attempt, signal, endpoint.retry).catch(explain);
  const { status } = response;
  const wrong = (problem: string, part?: unknown): CallError =>
    new CallError(
      'unavailable',
      `${name} answered ${status}, but ${problem}: ${quote(part ? JSON.stringify(part) : text)}`,
      status,
    );
  if (!isWhole) throw wrong(`the reply is larger than ${MOST_REPLY_MB} MB`);
  const mediaType = (response.headers.get('content-type') ?? '').split(';')[0].trim().toLowerCase();
  try {
    return { json: JSON.parse(text), status, mediaType, quote, wrong };
  } catch {
    throw wrong('the reply is not JSON');
  }
}

async function exchange(
  { url, method = 'POST', headers, timeoutMs, redirects = 0 }: JsonEndpoint,
  body: string,
  stop: AbortSignal,
): Promise<{ response: Response; text: string; isWhole: boolean }> {
  stop.throwIfAborted();
  // On Node 20, `AbortSignal.any` leaves something on `stop` for every call, and may lose a timeout to the collector.
  const call = new AbortController();
  const abort = (): void => call.abort(stop.reason);
  stop.addEventListener('abort', abort);
  const timer = setTimeout(() => call.abort(new DOMException('timed out', 'TimeoutError')), timeoutMs);
  const init: RequestInit = {
    method,
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json' },
    body,
    redirect: 'manual',
    signal: call.signal,
  };
  try {
    let response = await fetch(url, init);
    for (let followed = 0; followed < redirects; followed++) {
      const next = redirectOf(response);
      // Documents and keys go only where the user said.
      if (next?.origin !== url.origin) break;
      await response.body?.cancel();
      response = await fetch(next, init);
    }
    return { response, ...(await readText(await ensureOk(response), MOST_REPLY_MB * 2 ** 20)) };
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', abort);
  }
}

/** Other redirects would turn the call into a GET. */
function redirectOf({ status, headers, url }: Response): URL | null {
  const location = headers.get('location');
  return location && (status === 307 || status === 308) ? URL.parse(location, url) : null;
}

/** Servers quote a wrong key back, as they got it or in another encoding. */
function secretHider(url: URL, headers: JsonEndpoint['headers']): (text: string) => string {
  const rawQuery = url.search
    .slice(1)
    .split('&')
    .map((pair) => pair.slice(pair.indexOf('=') + 1));
  const credentials = Object.values(headers).flatMap((value) => [value.trim(), value.trim().replace(/^\w+ +/, '')]);
  const spellings = [url.search, ...rawQuery, ...url.searchParams.values(), ...credentials]
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const patterns = spellings.map((secret) => {
    const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return secret.length < DISTINCT_LENGTH ? `(?<!\\w)${literal}(?!\\w)` : literal;
  });
  const pattern = new RegExp(patterns.join('|'), 'g');
  return (text) => (patterns.length > 0 ? text.replace(pattern, '[key]') : text);
}
