// A file as skills hand it on: its bytes in base64, or where to fetch them.
import { randomUUID } from 'node:crypto';
import { supportOf } from '../../crack/detect.js';
import { extensionOf } from '../../crack/formats/registry.js';
import type { WholeFile } from '../../crack/parsing/parse.js';
import { GristmillError } from '../../definitions/errors.js';
import { fetchOk, reasonOf, StatusError, withRetries } from '../../models/http.js';

const MOST_DOWNLOAD_MB = 256;
const DOWNLOAD_SECONDS = 230;

interface FileData {
  name?: unknown;
  data?: unknown;
  url?: unknown;
  sasToken?: unknown;
}

/** What decides a result, wherever the file or picture stands. A URL may give other bytes each time. */
export function fileKeyOf(given: unknown): unknown {
  const { name = '', data } = given as FileData;
  return typeof data === 'string' ? [extensionOf(String(name)), supportOf(String(name)), data] : randomUUID();
}

/** Without a name, the content alone tells the format. */
export async function fileOf(given: unknown, signal: AbortSignal): Promise<WholeFile> {
  const { name, data, url, sasToken } = given as FileData;
  if (typeof data === 'string') {
    if (/[^\w+/=\s-]/.test(data)) throw new GristmillError('invalid', 'the file\'s "data" is not base64');
    return { name: typeof name === 'string' ? name : '', bytes: Buffer.from(data, 'base64') };
  }
  if (typeof url !== 'string') throw new GristmillError('invalid', 'a file needs "data" in base64, or a "url"');
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw new GristmillError('invalid', 'the file\'s "url" must start with http:// or https://, and hold no user name');
  }
  const queries = [address.search, typeof sasToken === 'string' ? sasToken : ''];
  address.search = queries
    .map((query) => query.replace(/^\?/, ''))
    .filter(Boolean)
    .join('&');
  return { name: address.pathname, bytes: await download(address, signal) };
}

/** Messages leave out the query, which may be a secret. */
async function download(address: URL, stop: AbortSignal): Promise<Buffer> {
  const shown = address.origin + address.pathname;
  const deadline = AbortSignal.timeout(DOWNLOAD_SECONDS * 1000);
  const signal = AbortSignal.any([stop, deadline]);
  try {
    return await withRetries(async () => bodyOf(await fetchOk(address, { signal }), shown), signal);
  } catch (error) {
    if (error instanceof GristmillError) throw error;
    if (error instanceof StatusError) {
      throw new GristmillError(
        error.isTemporary ? 'unavailable' : 'notFound',
        `${shown} answered with ${error.message}`,
      );
    }
    if (deadline.aborted) throw new GristmillError('timedOut', `${shown} took more than ${DOWNLOAD_SECONDS} seconds`);
    // Each file may be on another server, so this says nothing about the next.
    throw new GristmillError('notFound', `${shown} could not be fetched: ${reasonOf(error)}`);
  }
}

async function bodyOf(response: Response, shown: string): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  const declared = Number(response.headers.get('content-length'));
  let size = 0;
  for await (const piece of response.body ?? []) {
    pieces.push(piece);
    size += piece.length;
    if (Math.max(size, declared) > MOST_DOWNLOAD_MB * 2 ** 20) {
      throw new GristmillError('tooLarge', `${shown} is larger than the limit of ${MOST_DOWNLOAD_MB} MB`);
    }
  }
  return Buffer.concat(pieces);
}
