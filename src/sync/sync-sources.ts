import type { Source } from '../sources/source.js';
import type { ChangeSettings } from './apply-changes.js';
import type { IsCurrent } from './changes.js';
import { prepareGeneration, switchIfComplete } from './generation-change.js';
import { errorAbout, type Job } from './job.js';
import { survey } from './survey.js';

export interface SyncSettings extends Omit<ChangeSettings, 'generation' | 'isCurrent'> {
  /** The digest of another pipeline whose work is good enough to keep. */
  alsoCurrent?: string;
  /** Runs before a new generation is checked for being complete. */
  afterChanges?: () => Promise<void>;
}

/** Brings an index in step with some of its sources, none of which lies within another. */
export async function syncSources(job: Job, sources: readonly Source[], settings: SyncSettings): Promise<void> {
  const { pipeline, alsoCurrent, signal } = settings;
  job.skills = Object.fromEntries(pipeline.plan.map(({ name }) => [name, { ran: 0, cached: 0, seconds: 0 }]));
  const generation = await job.commit((sql) => prepareGeneration(sql, pipeline.index));
  const isCurrent: IsCurrent = (row) =>
    row.generation === generation.id && (row.definition === pipeline.digest || row.definition === alsoCurrent);

  const found = await survey(job, sources, isCurrent, signal);
  if (found.count + found.removals > 0) {
    // Loaded here, so that a run with nothing to do never pays for it.
    const { applyChanges } = await import('./apply-changes.js');
    await applyChanges(job, found, { ...settings, generation: generation.id, isCurrent });
  }

  await settings.afterChanges?.();
  const missing = generation.state === 'building' ? await job.commit((sql) => switchIfComplete(sql, generation)) : 0;
  if (missing > 0) {
    const message = `searches still use the old model, as ${missing} of the documents could not be rebuilt for the new one`;
    job.note({ problems: [errorAbout(job.pipeline, `${message}. Mend or remove them, and run again.`)] });
  }
}
