import { basename, dirname, join } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import type { JobReport } from '../../definitions/job.js';
import { missingIndexError } from '../../search/searcher.js';
import { canonicalPath, isWithin } from '../../sources/paths.js';
import { listGenerations } from '../../store/generations.js';
import { type LedgerRow, listFolders, readFolder } from '../../store/ledger.js';
import { deleteSources, listSources } from '../../store/sources.js';
import type { Sql, Store } from '../../store/store.js';
import { applyCommits, removalCommit } from '../commit.js';
import { type Job, warningAbout } from '../job.js';
import { type JobControls, runJob } from '../run-job.js';

const REMOVALS_PER_COMMIT = 4000;

/** One job that forgets the sources and documents at or below an absolute path. It touches no file. */
export async function remove(store: Store, index: string, named: string, controls: JobControls): Promise<JobReport> {
  const { path, sources } = await store.read(async (sql) => {
    if ((await listGenerations(sql, index)).length === 0) throw await missingIndexError(sql, index);
    const rows = await listSources(sql, index);
    const sources = rows.map((source) => source.path);
    // A link may have been made, moved or deleted since, so where it leads now comes last.
    const unfollowed = join(canonicalPath(dirname(named)), basename(named));
    const recorded = rows.filter(({ namedAs }) => namedAs === named).map((source) => source.path);
    for (const path of [named, unfollowed, ...recorded, canonicalPath(named)]) {
      const holdsItems = (await listFolders(sql, index, path)).length + (await fileRows(sql, index, path)).length > 0;
      if (holdsItems || sources.some((source) => isWithin(source, path))) return { path, sources };
    }
    const listed = sources.join(', ') || 'none';
    throw new GristmillError('notFound', `Nothing at ${named} is in index "${index}". Its sources are: ${listed}`);
  });
  return runJob(store, { index }, controls, async (job) => {
    await forget(job, path, controls.signal);
    const around = sources.find((source) => source !== path && isWithin(path, source));
    if (around)
      job.note({ problems: [warningAbout(path, `ingesting ${around} will add it again, unless --exclude names it`)] });
    return { sweep: true };
  });
}

export async function forget(job: Job, path: string, signal: AbortSignal | undefined): Promise<void> {
  await removeItems(job, path, signal);
  await job.commit(async (sql) => {
    const sources = (await listSources(sql, job.pipeline)).map((source) => source.path);
    await deleteSources(
      sql,
      job.pipeline,
      sources.filter((source) => isWithin(source, path)),
    );
  });
}

async function fileRows(sql: Sql, index: string, path: string): Promise<LedgerRow[]> {
  return (await readFolder(sql, index, dirname(path))).filter(({ name }) => name === basename(path));
}

async function removeItems(job: Job, path: string, signal: AbortSignal | undefined): Promise<void> {
  const { store, pipeline } = job;
  const folders = await store.read((sql) => listFolders(sql, pipeline, path));
  let rows = await store.read((sql) => fileRows(sql, pipeline, path));
  while (rows.length + folders.length > 0) {
    signal?.throwIfAborted();
    if (rows.length < REMOVALS_PER_COMMIT && folders.length > 0) {
      rows = rows.concat(await store.read((sql) => readFolder(sql, pipeline, folders.pop() as string)));
    } else {
      const commits = rows.splice(-REMOVALS_PER_COMMIT).map(removalCommit);
      await job.commit((sql) => applyCommits(sql, job, commits), commits);
    }
  }
}
