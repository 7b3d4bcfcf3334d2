import { basename, dirname } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import type { JobReport } from '../../definitions/job.js';
import { missingIndexError } from '../../search/searcher.js';
import { isWithin } from '../../sources/paths.js';
import { listGenerations } from '../../store/generations.js';
import { type LedgerRow, listFolders, readFolder } from '../../store/ledger.js';
import { deleteSources, listSources } from '../../store/sources.js';
import type { Sql, Store } from '../../store/store.js';
import { applyCommits, removalCommit } from '../commit.js';
import { type Job, warningAbout } from '../job.js';
import { type JobControls, runJob } from '../run-job.js';

const REMOVALS_PER_COMMIT = 4000;

/** One job that forgets the sources and documents at or below a canonical path. It touches no file. */
export async function remove(store: Store, index: string, path: string, controls: JobControls): Promise<JobReport> {
  const sources = await store.read(async (sql) => {
    if ((await listGenerations(sql, index)).length === 0) throw await missingIndexError(sql, index);
    const paths = (await listSources(sql, index)).map((source) => source.path);
    const holdsItems = (await listFolders(sql, index, path)).length + (await fileRows(sql, index, path)).length > 0;
    if (holdsItems || paths.some((source) => isWithin(source, path))) return paths;
    throw new GristmillError(
      'notFound',
      `Nothing at ${path} is in index "${index}". Its sources are: ${paths.join(', ') || 'none'}`,
    );
  });
  return runJob(store, index, controls, async (job) => {
    await removeItems(job, path, controls.signal);
    const forgotten = sources.filter((source) => isWithin(source, path));
    await job.commit((sql) => deleteSources(sql, index, forgotten));
    const around = sources.find((source) => source !== path && isWithin(path, source));
    if (around)
      job.note({ problems: [warningAbout(path, `ingesting ${around} will add it again, unless --exclude names it`)] });
    return { sweep: true };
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
      await job.commit((sql) => applyCommits(sql, pipeline, commits), commits);
    }
  }
}
