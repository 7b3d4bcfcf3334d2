import { emptyTallies } from '../enrich/planner.js';
import type { Source } from '../sources/source.js';
import type { Generation } from '../store/generations.js';
import type { ChangeSettings } from './apply-changes.js';
import { Freshness } from './freshness.js';
import { findGeneration, prepareGeneration } from './generation-change.js';
import { errorAbout, type Job } from './job.js';
import { survey } from './survey.js';

export interface SyncSettings extends Omit<ChangeSettings, 'freshness'> {
  /** The digest of another pipeline whose work is good enough to keep. */
  alsoCurrent?: string;
  keepsStale?: boolean;
  keepsOrphans?: boolean;
  /** Runs before a new generation is checked for being complete. */
  afterChanges?: () => Promise<void>;
}

/** Brings a pipeline's indexes in step with some of its sources, none of which lies within another. */
export async function syncSources(job: Job, sources: readonly Source[], settings: SyncSettings): Promise<void> {
  const { pipeline, alsoCurrent, keepsStale = false, keepsOrphans = false, limits, signal } = settings;
  job.skills = emptyTallies(pipeline.plan);
  const generations: (Generation | undefined)[] = [];
  await job.commit(async (sql) => {
    for (const index of pipeline.indexes) generations.push(await prepareGeneration(sql, index));
  });
  if (job.isRehearsal) {
    for (const index of pipeline.indexes) generations.push(await job.store.read((sql) => findGeneration(sql, index)));
  }
  const freshness = new Freshness({
    generations: generations.map((generation) => generation?.id).join(),
    definitions: alsoCurrent ? [pipeline.digest, alsoCurrent] : [pipeline.digest],
    keepsStale,
    keepsOrphans,
  });

  const found = await survey(job, sources, freshness, signal);
  if (found.count + found.removals > 0) {
    // Loaded here, so that a run with nothing to do never pays for it.
    const { applyChanges } = await import('./apply-changes.js');
    await applyChanges(job, found, { ...settings, freshness });
  }
  if (limits?.passed) {
    const message = `the run stopped, as more documents failed than ${limits.passed} allows. -1 sets no limit`;
    job.note({ problems: [errorAbout(job.name, message)] });
  }
  if (job.target.indexer && !limits?.passed) await (await import('./orphans.js')).settleOrphans(job, keepsOrphans);
  await settings.afterChanges?.();
  for (const [at, generation] of generations.entries()) {
    if (generation?.state === 'active') continue;
    await (await import('./generation-switch.js')).switchIfComplete(job, pipeline.indexes[at].name, generation);
  }
}
