import type { DataSourceDefinition } from '../../definitions/data-source.js';
import { GristmillError } from '../../definitions/errors.js';
import type { JobReport, Problem } from '../../definitions/job.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import type { Step } from '../../enrich/planner.js';
import { openSource } from '../../sources/registry.js';
import { listGenerations } from '../../store/generations.js';
import { findOtherWriter, type JobTarget } from '../../store/jobs.js';
import { readSkillResets } from '../../store/resets.js';
import { setDefinitionsFolder } from '../../store/sources.js';
import type { Store } from '../../store/store.js';
import { FailureLimits } from '../building/failure-limits.js';
import { type Job, warningAbout } from '../job.js';
import { type DeliverySettings, deliver, destinationOf, prepareDelivery } from '../knowledge/delivery.js';
import { withRecordedModels } from '../mapping/vector-fields.js';
import { compilePipeline } from '../pipeline.js';
import { Rehearsal } from '../rehearsal.js';
import { type JobControls, runJob } from '../run-job.js';
import { syncSources } from '../sync-sources.js';
import { Toolkit, type ToolkitSettings } from '../toolkit.js';
import { adviseOn } from './advice.js';
import { feedOf } from './feed.js';

const FILES_PER_BATCH = 10;
const RECORDS_PER_BATCH = 1000;

export interface IndexerSettings
  extends JobControls,
    Omit<DeliverySettings, 'signal'>,
    Omit<ToolkitSettings, 'baseFolder'> {
  maxFileBytes: number;
  onProgress?: Parameters<typeof syncSources>[2]['onProgress'];
  /** What `check` found, for the job's record. */
  warnings: readonly Problem[];
}

export function targetOf({ indexer }: PipelineDefinition): JobTarget {
  return { index: indexer.targetIndexName, indexer: indexer.name };
}

export function runIndexer(
  store: Store,
  definition: PipelineDefinition,
  settings: IndexerSettings,
): Promise<JobReport> {
  return runJob(store, targetOf(definition), settings, async (job) => {
    const signal = settings.signal ?? new AbortController().signal;
    try {
      await prepareDelivery(job, definition, { ...settings, signal });
      await Toolkit.use(settings, (toolkit) => sync(job, definition, settings, toolkit));
    } finally {
      if (!signal.aborted) await deliver(job, definition, { ...settings, signal });
    }
    return { sweep: true };
  });
}

/** Counts what a run would do. It reads the changed documents, and writes nothing. */
export async function planIndexer(
  store: Store,
  definition: PipelineDefinition,
  settings: IndexerSettings,
): Promise<JobReport> {
  const job = new Rehearsal(store, targetOf(definition));
  await Toolkit.use(settings, (toolkit) => sync(job, definition, settings, toolkit));
  return job.finish('succeeded');
}

async function sync(
  job: Job,
  definition: PipelineDefinition,
  settings: IndexerSettings,
  toolkit: Toolkit,
): Promise<void> {
  const { indexer, dataSource, indexes } = definition;
  const { generations, resets } = await job.store.read(async (sql) => {
    for (const { name } of indexes) {
      const other = await findOtherWriter(sql, { ...job.target, index: name });
      if (other)
        throw new GristmillError('invalid', `Index "${name}" is filled by ${other}. Give this one another name`);
    }
    const all = await listGenerations(sql);
    const generations = all.filter(({ definition }) => indexes.some(({ name }) => name === definition.name));
    return { generations, resets: await readSkillResets(sql, job.pipeline) };
  });
  toolkit.recorded = generations.flatMap(({ definition }) => definition.fields.flatMap(({ model }) => model ?? []));
  const sourceSettings = { ...settings, signal: toolkit.signal };
  const surroundings = [
    dataSource.container.query,
    dataSource.dataDeletionDetectionPolicy,
    destinationOf(definition, sourceSettings),
    indexer.parameters.configuration.indexStorageMetadataOnlyForOversizedDocuments && settings.maxFileBytes,
  ];
  const compiled = await compilePipeline(definition, toolkit.planSettings(resets), surroundings);
  const pipeline = { ...compiled, indexes: compiled.indexes.map((index) => withRecordedModels(index, generations)) };
  const notices = pipeline.plan.flatMap(
    ({ name, runner }) => runner.notices?.map((notice) => `${name}: ${notice}`) ?? [],
  );
  job.note({ problems: settings.warnings.map(({ id, message }) => warningAbout(id, message)) });
  job.note({ problems: notices.map((notice) => warningAbout(job.name, notice)) });
  job.toleratesFailures = true;
  await job.commit((sql) => setDefinitionsFolder(sql, job.pipeline, settings.baseFolder));

  const opened = await openSource(dataSource, indexer.parameters.configuration, sourceSettings);
  try {
    const { source, reader } = feedOf(opened, definition, toolkit.cracker, settings.maxFileBytes);
    const { cache, parameters } = indexer;
    await syncSources(job, [source], {
      pipeline,
      reader,
      cached: cachedSteps(pipeline.plan, cache !== undefined),
      keepsStale: cache ? cache.enableReprocessing === false : pipeline.plan.some(({ runner }) => runner.outside),
      keepsOrphans: !deletesMissing(dataSource),
      limits: job.isRehearsal
        ? undefined
        : new FailureLimits(parameters, 'list' in opened ? FILES_PER_BATCH : RECORDS_PER_BATCH),
      onProgress: settings.onProgress,
      signal: toolkit.signal,
      stop: toolkit.stop,
      afterChanges: () => adviseOn(job, definition),
    });
  } finally {
    await opened.close();
  }
}

function deletesMissing({ dataChangeDetectionPolicy, dataDeletionDetectionPolicy }: DataSourceDefinition): boolean {
  return (
    dataDeletionDetectionPolicy?.kind === 'NativeBlobSoftDeleteDeletionDetectionPolicy' ||
    dataChangeDetectionPolicy?.kind === 'SqlIntegratedChangeTrackingPolicy'
  );
}

/** Beside a costly skill, keeping the light ones' results costs little. By themselves they are faster to run again. */
function cachedSteps(plan: readonly Step[], hasCache: boolean): Set<Step> {
  if (hasCache) return new Set(plan);
  const reusable = plan.filter(({ runner }) => runner.outside !== 'web');
  return new Set(reusable.some(({ costly }) => costly) ? reusable : []);
}
