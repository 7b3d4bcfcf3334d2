import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import type { TrainedData } from './protocol.js';

const DEFAULT_SOURCE =
  'https://cdn.jsdelivr.net/npm/@tesseract.js-data/{code}@1.0.0/4.0.0_best_int/{code}.traineddata.gz';
const DOWNLOAD_TIMEOUT_MS = 120_000;
/** Long enough that a thousand pages do not each wait for a dead network, short enough for `--watch` to recover. */
const RETRY_AFTER_MS = 300_000;

export class MissingDataError extends GristmillError {
  constructor(message: string) {
    super('unavailable', message);
  }
}

/** Finds Tesseract's data for a language: in the models folder, in an installed package, or by one download. */
export class TrainedDataStore {
  private readonly folder: string;
  private readonly downloads = new Map<string, { done: Promise<void>; startedAt: number }>();
  private stop = new AbortController();

  constructor(
    modelsFolder: string,
    private readonly onNotice?: (message: string) => void,
  ) {
    this.folder = resolve(modelsFolder, 'tesseract');
  }

  /** Rejects with a `MissingDataError` that says what to do. `name` is for people: "French". */
  async get(code: string, name: string): Promise<TrainedData> {
    const path = join(this.folder, `${code}.traineddata`);
    const found = [path, `${path}.gz`, packaged(code)].find((candidate) => candidate && existsSync(candidate));
    if (found) return { code, path: found };
    let download = this.downloads.get(code);
    if (!download || Date.now() - download.startedAt > RETRY_AFTER_MS) {
      download = { done: this.download(code, name, path), startedAt: Date.now() };
      this.downloads.set(code, download);
    }
    await download.done;
    return { code, path };
  }

  /** Ends the downloads under way. */
  abort(): void {
    this.stop.abort();
    this.stop = new AbortController();
    this.downloads.clear();
  }

  private async download(code: string, name: string, path: string): Promise<void> {
    const url = (process.env.GRISTMILL_OCR_DATA_URL || DEFAULT_SOURCE).replaceAll('{code}', code);
    const partial = `${path}.${randomUUID()}.part`;
    this.onNotice?.(`Downloading OCR data for ${name}`);
    try {
      const response = await fetch(url, {
        signal: AbortSignal.any([this.stop.signal, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)]),
      });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      // Unpacking checks the length and the checksum.
      const data = gunzipSync(await response.arrayBuffer());
      await mkdir(this.folder, { recursive: true });
      await writeFile(partial, data, { flush: true });
      await rename(partial, path);
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      const cause = messageOf((error as Error).cause ?? error);
      throw new MissingDataError(
        `OCR data for ${name} could not be downloaded from ${url} (${cause}). Install the npm package ` +
          `@tesseract.js-data/${code} beside Gristmill, or put ${code}.traineddata into ${this.folder}`,
      );
    }
  }
}

function packaged(code: string): string | undefined {
  try {
    const manifest = createRequire(import.meta.url).resolve(`@tesseract.js-data/${code}/package.json`);
    return join(dirname(manifest), '4.0.0_best_int', `${code}.traineddata.gz`);
  } catch {
    return undefined;
  }
}
