import { messageOf } from '../../definitions/errors.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import type { SourceSettings } from '../../sources/registry.js';
import { enterDestination, leaveDestination, readDestination } from '../../store/knowledge.js';
import { errorAbout, type Job, warningAbout } from '../job.js';
import { whileLocked } from '../run-job.js';
import type { Site } from './delivering/site.js';
import type { Location } from './destination.js';
import { locationOf } from './location.js';
import { shortHash } from './names.js';

export interface DeliverySettings extends SourceSettings {
  dataFolder: string;
  /** `--knowledge-store`: write here, whatever the definition names. */
  knowledgeFolder?: string;
  onNotice?: (message: string) => void;
}

/** Names where the projections go, without a secret or I/O. When it changes, documents are projected again. */
export function destinationOf(definition: PipelineDefinition, settings: DeliverySettings): string | undefined {
  const location = locationOf(definition, settings);
  return location && `${definition.skillset?.name} ${location.id}`;
}

/** Called before a run, so that it builds again the documents whose projections someone has deleted. */
export async function prepareDelivery(
  job: Job,
  definition: PipelineDefinition,
  settings: DeliverySettings,
): Promise<void> {
  const location = locationOf(definition, settings);
  if (!location) return;
  const { requeueLost } = await import('./delivering/losses.js');
  await visit(job, location, settings.signal, requeueLost).catch(() => {
    // Documents are indexed all the same. `deliver` looks again, and reports what is wrong.
  });
}

/** Called after every run of an indexer, a failed one too: brings the knowledge store in step with the commits. */
export async function deliver(job: Job, definition: PipelineDefinition, settings: DeliverySettings): Promise<void> {
  const location = locationOf(definition, settings);
  await moveTo(job, location);
  const knowledgeStore = definition.skillset?.knowledgeStore;
  if (!location || !knowledgeStore) return;
  try {
    const { bringInStep } = await import('./delivering/in-step.js');
    await visit(job, location, settings.signal, (site) => bringInStep(site, knowledgeStore));
    if (location.isLocal) settings.onNotice?.(`The knowledge store is in ${location.shown}`);
  } catch (error) {
    if (settings.signal.aborted) return;
    const finding = `the knowledge store at ${location.shown} could not be written: ${messageOf(error)}`;
    job.note({ problems: [errorAbout(job.name, `${finding.replace(/\.$/, '')}. The next run tries again`)] });
  }
}

async function moveTo(job: Job, location: Location | undefined): Promise<void> {
  const earlier = await job.store.read((sql) => readDestination(sql, job.pipeline));
  if (earlier === location?.id) return;
  const message = `the earlier knowledge store, ${earlier}, was left as it is and is no longer kept in step`;
  await job.commit(
    async (sql) => {
      if (earlier !== undefined) await leaveDestination(sql, job.pipeline, earlier);
      if (location) await enterDestination(sql, job.pipeline, location.id);
    },
    earlier === undefined ? [] : [{ problems: [warningAbout(job.name, message)] }],
  );
}

/** Indexers that share a destination take turns. */
async function visit(
  job: Job,
  location: Location,
  signal: AbortSignal,
  work: (site: Site) => Promise<void>,
): Promise<void> {
  const { Site } = await import('./delivering/site.js');
  await whileLocked(job.store, { index: `knowledge.${shortHash(location.id)}` }, { signal }, async () => {
    const site = new Site(job, location.id, await location.open(), signal);
    await work(site).finally(() => site.close());
  });
}
