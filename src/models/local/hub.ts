import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { fetchOk, reasonOf, StatusError, withRetries } from '../http.js';
import type { HubReference } from '../reference.js';
import type { ModelSettings } from '../settings.js';
import type { ModelFiles } from './folder.js';

const LISTING_TIMEOUT_MS = 10_000;

const listingSchema = z.object({ sha: z.string(), siblings: z.array(z.object({ rfilename: z.string() })) });

/**
 * The files of one commit of a hub model. Each is downloaded into `folder` when first asked for.
 * `advice` tells a user how to do without the hub.
 */
export async function hubFiles(
  { id, revision }: HubReference,
  folder: string,
  settings: ModelSettings,
  signal: AbortSignal | undefined,
  advice: string,
): Promise<ModelFiles & { commit: string }> {
  const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE = '' } = process.env;
  if (/^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE)) {
    throw new GristmillError('unavailable', `The model ${id} is not downloaded, and HF_HUB_OFFLINE is set. ${advice}`);
  }
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  // Uncompressed, a reply's length is the file's.
  const headers = { 'accept-encoding': 'identity', ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) };

  function explain(error: unknown): never {
    if (error instanceof StatusError && !error.isTemporary) {
      throw new GristmillError(
        'notFound',
        `${hub} answered ${error.status} for the model ${id}. Check the name, and set HF_TOKEN if the model is private or gated. ${advice}`,
      );
    }
    const message = `Cannot download the model ${id} from ${hub} (${reasonOf(error)}). ${advice}`;
    throw new GristmillError('unavailable', message, { cause: error });
  }

  const listing = await withRetries(async () => {
    const response = await fetchOk(`${hub}/api/models/${id}/revision/${encodeURIComponent(revision)}`, {
      headers,
      signal: AbortSignal.any([AbortSignal.timeout(LISTING_TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    const parsed = listingSchema.safeParse(await response.json());
    if (!parsed.success) throw new Error('the reply is not a list of files');
    return parsed.data;
  }, signal).catch(explain);

  async function download(file: string): Promise<string> {
    const path = join(folder, file);
    await mkdir(dirname(path), { recursive: true });
    const response = await fetchOk(`${hub}/${id}/resolve/${listing.sha}/${file}`, { headers, signal });
    const totalBytes = Number(response.headers.get('content-length'));
    await pipeline(async function* () {
      let receivedBytes = 0;
      for await (const bytes of response.body ?? []) {
        receivedBytes += bytes.length;
        settings.onDownload?.({ file, receivedBytes, totalBytes });
        yield bytes;
      }
    }, createWriteStream(path));
    return path;
  }

  const downloaded = new Map<string, string>();
  return {
    name: id,
    commit: listing.sha,
    has: (file) => listing.siblings.some(({ rfilename }) => rfilename === file),
    async pathOf(file) {
      const path = downloaded.get(file) ?? (await withRetries(() => download(file), signal).catch(explain));
      downloaded.set(file, path);
      return path;
    },
  };
}
