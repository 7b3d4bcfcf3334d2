import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { GristmillError } from '../definitions/errors.js';
import type { JobCounts, JobReport } from '../definitions/job.js';
import { type PipelineDefinition, placeOf } from '../definitions/pipeline.js';
import { type AzureCredential, mountOf } from '../sources/registry.js';
import { pipelineOf } from '../store/jobs.js';
import { findDocuments } from '../store/resets.js';
import { openSqliteStore } from '../store/sqlite/sqlite-store.js';
import type { Store } from '../store/store.js';
import { type ResetReport, type ResetScope, resetIndexer } from '../sync/indexer/reset.js';
import { retireAbsent } from '../sync/indexer/retire.js';
import { type IndexerSettings, planIndexer, runIndexer, targetOf } from '../sync/indexer/run.js';
import { checkReadingOptions, maxFileBytesOf, type ReadingOptions } from '../sync/ingest/options.js';
import { NO_COUNTS } from '../sync/job.js';
import type { JobControls } from '../sync/run-job.js';
import { type DefinitionOptions, type Definitions, validDefinitions } from './definitions.js';

export interface RunOptions extends DefinitionOptions, ReadingOptions {
  /** A folder that the knowledge store is written to, whatever the skillset names. */
  knowledgeStore?: string;
  /** For connections that name an identity. Default: `DefaultAzureCredential` of `@azure/identity`. */
  azureCredential?: AzureCredential;
}

export interface ResetOptions extends DefinitionOptions, JobControls {
  /** Keys, as the index has them. */
  documents?: ResetScope['documents'];
  /** The skills that depend on these are reset too. */
  skillNames?: ResetScope['skills'];
}

/** The sum of the jobs, one for each indexer, with the `id` and `index` of the last. */
export interface RunReport extends JobReport {
  jobs: JobReport[];
}

export interface Folders {
  dataFolder: string;
  modelsFolder: string;
  ownPaths: readonly string[];
}

export function settingsOf(folders: Folders, definitions: Definitions, options: RunOptions): IndexerSettings {
  checkReadingOptions(options);
  const { onDownload, onNotice, onProgress, parseTimeoutSeconds, azureCredential, knowledgeStore, signal } = options;
  const { baseFolder, mounts, modelFor, skills, findings } = definitions;
  const knowledgeFolder = knowledgeStore && resolve(knowledgeStore);
  return {
    ...{ baseFolder, mounts, modelFor, skills, onNotice, onProgress, parseTimeoutSeconds, azureCredential, signal },
    dataFolder: folders.dataFolder,
    knowledgeFolder,
    ownPaths: [...folders.ownPaths, baseFolder, ...(knowledgeFolder ? [knowledgeFolder] : [])],
    models: { modelsFolder: folders.modelsFolder, onDownload, onNotice },
    maxFileBytes: maxFileBytesOf(options),
    warnings: findings.map((finding) => ({ id: placeOf(finding), message: finding.message })),
  };
}

/** The store is opened only once the definitions are found valid. */
export async function run(
  folder: string,
  options: RunOptions,
  folders: Folders,
  open: () => Promise<Store>,
): Promise<RunReport> {
  const definitions = await validDefinitions(folder, options);
  const settings = settingsOf(folders, definitions, options);
  const pipelines = enabled(definitions, options);
  const store = await open();
  const retired = await retireAbsent(store, definitions.baseFolder, definitions.indexerNames, settings);
  const withRetired = { ...settings, warnings: [...settings.warnings, ...retired] };
  return sumOf(definitions, pipelines, withRetired, (pipeline, own) => runIndexer(store, pipeline, own));
}

export async function plan(
  folder: string,
  options: RunOptions,
  folders: Folders,
  store: Store | undefined,
): Promise<RunReport> {
  if (!store) return withEmptyStore((empty) => plan(folder, options, folders, empty));
  const definitions = await validDefinitions(folder, options);
  const settings = settingsOf(folders, definitions, options);
  return sumOf(definitions, enabled(definitions, options), settings, (pipeline, own) =>
    planIndexer(store, pipeline, own),
  );
}

export async function reset(folder: string, options: ResetOptions, store: Store): Promise<{ resets: ResetReport[] }> {
  const { pipelines } = await validDefinitions(folder, options, false);
  const { documents = [], skillNames = [] } = options;
  const known = new Set(pipelines.flatMap(({ skillset }) => skillset?.skills.map(({ name }) => name) ?? []));
  const unknown = skillNames.find((name) => !known.has(name));
  if (unknown !== undefined) {
    throw new GristmillError(
      'notFound',
      `There is no skill "${unknown}". The skills are: ${[...known].join(', ') || 'none'}`,
    );
  }
  const found = new Set<string>();
  for (const pipeline of pipelines) {
    const rows = await store.read((sql) => findDocuments(sql, pipelineOf(targetOf(pipeline)), documents));
    for (const { key } of rows) found.add(key);
  }
  const missing = documents.filter((key) => !found.has(key));
  if (missing.length > 0) throw new GristmillError('notFound', `No document has the key ${missing.join(', ')}`);
  const resets: ResetReport[] = [];
  for (const pipeline of pipelines)
    resets.push(await resetIndexer(store, pipeline, { ...options, skills: skillNames }));
  return { resets };
}

/** An indexer that is `disabled` runs only when it is named, or is the only one, as it does on demand in Azure. */
function enabled({ pipelines }: Definitions, options: RunOptions): PipelineDefinition[] {
  const chosen = pipelines.filter(({ indexer }) => !indexer.disabled || pipelines.length === 1);
  if (chosen.length === 0) throw new GristmillError('invalid', 'Every indexer is disabled. Name one with --indexer');
  for (const { indexer } of pipelines.filter((one) => !chosen.includes(one))) {
    options.onNotice?.(`Indexer "${indexer.name}" is disabled, and was left out.`);
  }
  return chosen;
}

async function sumOf(
  definitions: Definitions,
  pipelines: readonly PipelineDefinition[],
  settings: IndexerSettings,
  runOne: (pipeline: PipelineDefinition, settings: IndexerSettings) => Promise<JobReport>,
): Promise<RunReport> {
  const jobs: JobReport[] = [];
  for (const pipeline of pipelines) {
    jobs.push(await runOne(pipeline, jobs.length === 0 ? settings : { ...settings, warnings: [] }));
    if (settings.signal?.aborted) break;
  }
  const last = jobs.at(-1) as JobReport;
  if (last.status === 'succeeded') {
    last.warnings.push(
      ...unusedOptions(definitions, pipelines, settings).map((message) => ({ id: last.indexer as string, message })),
    );
  }
  const sum: RunReport = { ...last, ...NO_COUNTS, seconds: 0, skills: {}, jobs };
  for (const job of jobs) {
    for (const name of [...Object.keys(NO_COUNTS), 'seconds'] as (keyof JobCounts)[]) sum[name] += job[name];
    for (const [name, tally] of Object.entries(job.skills)) {
      const { ran = 0, cached = 0, seconds = 0, ...rest } = sum.skills[name] ?? {};
      sum.skills[name] = {
        ...rest,
        ...tally,
        ran: ran + tally.ran,
        cached: cached + tally.cached,
        seconds: seconds + tally.seconds,
      };
    }
  }
  const status = jobs.findLast((job) => job.status !== 'succeeded')?.status ?? 'succeeded';
  const [errors, warnings] = [jobs.flatMap((job) => job.errors), jobs.flatMap((job) => job.warnings)];
  return { ...sum, status, startedAt: jobs[0].startedAt, errors, warnings };
}

/** A mistyped name would otherwise leave the real endpoint or container in use without a word. */
function unusedOptions(
  definitions: Definitions,
  pipelines: readonly PipelineDefinition[],
  settings: IndexerSettings,
): string[] {
  const isMounted = ([name, folder]: [string, string]): boolean =>
    pipelines.some(({ dataSource }) => mountOf(dataSource, { [name]: folder }));
  const isProjected = pipelines.some(({ skillset }) => skillset?.knowledgeStore);
  return [
    ...definitions.unusedModels().map((name) => `--model ${name} was not used, as no skill has a model of that name`),
    ...Object.entries(settings.mounts).flatMap((mount) =>
      isMounted(mount) ? [] : `--mount ${mount[0]} was not used, as no source has a container of that name`,
    ),
    ...(settings.knowledgeFolder && !isProjected ? ['--knowledge-store was not used, as no skillset has one'] : []),
  ];
}

async function withEmptyStore<Result>(use: (store: Store) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'gristmill-'));
  try {
    const store = await openSqliteStore(folder);
    return await use(store).finally(() => store.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
