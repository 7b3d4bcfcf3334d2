import { relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GristmillError } from '../../definitions/errors.js';
import type { JobReport } from '../../definitions/job.js';
import { isNeverDocument } from '../../sources/folder/folder-source.js';
import { FolderWatcher } from '../../sources/folder/folder-watcher.js';
import { canonicalPath, isS3Url, isWithin } from '../../sources/paths.js';
import { listSources } from '../../store/sources.js';
import { type IngestContext, ingest } from './ingest.js';
import { type IngestOptions, indexNameOf } from './options.js';

const TICK_MS = 50;
/** A run starts once changes pause for this long, so that a move or a save is seen whole. */
const QUIET_MS = 300;
/** It starts after this long even if they never pause. */
const MAX_DELAY_MS = 5000;
/** After a run with failures, the next comes unprompted: this soon at first, then ever later. */
const FIRST_RETRY_MS = 30_000;
const LAST_RETRY_MS = 3_600_000;

/** Syncs now, and again after every change, until `options.signal` aborts or the caller stops iterating. */
export async function* watch(
  context: IngestContext,
  paths: readonly string[],
  options: IngestOptions,
): AsyncGenerator<JobReport> {
  if (paths.some(isS3Url))
    throw new GristmillError('invalid', 'An s3:// source cannot be watched: ingest it on a schedule');
  let changed: { first: number; last: number } | undefined;
  let failure: unknown;
  const onChange = (): void => {
    changed = { first: changed?.first ?? performance.now(), last: performance.now() };
  };
  const onFailure = (error: unknown): void => {
    failure = error;
  };
  const isDue = (now: number): boolean =>
    !!changed && (now - changed.last > QUIET_MS || now - changed.first > MAX_DELAY_MS);
  const watchers = [...paths, ...(await hiddenSourcesWithin(paths, context, options))].map(
    (path) => new FolderWatcher(path, context.ownPaths, onChange, onFailure),
  );
  try {
    for (const watcher of watchers) await watcher.start();
    let retryMs = FIRST_RETRY_MS;
    let unswept = false;
    while (!options.signal?.aborted) {
      changed = undefined;
      // A file that moved during this run may have been seen to go but not yet to arrive, so its results are kept
      // for one more run. Only one: changes may never pause.
      const isFollowed = (): boolean => {
        unswept = !unswept && changed !== undefined;
        return unswept;
      };
      const report = await ingest({ ...context, isFollowed }, paths, options);
      yield report;
      const failed = report.status === 'failed';
      const retryAt = failed ? performance.now() + retryMs : Number.POSITIVE_INFINITY;
      retryMs = failed ? Math.min(retryMs * 2, LAST_RETRY_MS) : FIRST_RETRY_MS;
      while (!options.signal?.aborted && !failure && !isDue(performance.now()) && performance.now() < retryAt)
        await sleep(TICK_MS);
      if (failed) for (const watcher of watchers) await watcher.renew();
      if (failure) throw failure;
    }
  } finally {
    await Promise.all(watchers.map((watcher) => watcher.close()));
  }
}

/** They are synced with the folder around them, whose watcher overlooks all that is hidden. */
async function hiddenSourcesWithin(
  paths: readonly string[],
  { store }: IngestContext,
  options: IngestOptions,
): Promise<string[]> {
  const roots = paths.map(canonicalPath);
  const isHiddenIn = (root: string, path: string): boolean =>
    isWithin(path, root) && relative(root, path).split(sep).some(isNeverDocument);
  const sources = await store.read((sql) => listSources(sql, indexNameOf(options)));
  return sources.map(({ path }) => path).filter((path) => roots.some((root) => isHiddenIn(root, path)));
}
