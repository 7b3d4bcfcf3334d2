import { existsSync } from 'node:fs';
import { GristmillError } from '../../definitions/errors.js';
import { vectorFieldOf } from '../../definitions/index-definition.js';
import type { JobReport } from '../../definitions/job.js';
import type { ModelRecord } from '../../definitions/model.js';
import { isS3Url } from '../../sources/paths.js';
import type { Source } from '../../sources/source.js';
import { listGenerations } from '../../store/generations.js';
import { findOtherWriter } from '../../store/jobs.js';
import { countRows } from '../../store/ledger.js';
import { listSources, saveSources } from '../../store/sources.js';
import type { Store } from '../../store/store.js';
import { canKeepEntries } from '../generation-change.js';
import { errorAbout, type Job, warningAbout } from '../job.js';
import { compilePipeline, type Pipeline } from '../pipeline.js';
import { structuredReader } from '../reading/structured-reader.js';
import { runJob } from '../run-job.js';
import { syncSources } from '../sync-sources.js';
import { Toolkit } from '../toolkit.js';
import { adviseOn } from './advice.js';
import { chooseModel } from './choose-model.js';
import { defaultPipeline } from './default-pipeline.js';
import { NamedSources } from './named-sources.js';
import { type IngestOptions, indexNameOf, maxFileBytesOf } from './options.js';

export interface IngestContext {
  store: Store;
  modelsFolder: string;
  /** Canonical paths that are never documents. */
  ownPaths: readonly string[];
  /** Whether another run is about to follow, which may need cached results that this one leaves unused. */
  isFollowed?: () => boolean;
}

/** One job that syncs absolute `paths` through the default pipeline. */
export function ingest(context: IngestContext, paths: readonly string[], options: IngestOptions): Promise<JobReport> {
  const { store, modelsFolder } = context;
  const { onDownload, onNotice, parseTimeoutSeconds, signal } = options;
  const settings = { models: { modelsFolder, onDownload, onNotice }, parseTimeoutSeconds, signal };
  return runJob(store, { index: indexNameOf(options) }, options, async (job) => {
    await Toolkit.use(settings, (toolkit) => new IngestRun(context, job, toolkit, options).run(paths));
    return { sweep: !context.isFollowed?.() };
  });
}

class IngestRun {
  constructor(
    private readonly context: IngestContext,
    private readonly job: Job,
    private readonly toolkit: Toolkit,
    private readonly options: IngestOptions,
  ) {}

  async run(paths: readonly string[]): Promise<void> {
    const { job, toolkit, options } = this;
    const { ownPaths } = this.context;
    const [generations, known] = await job.store.read(
      async (sql) => [await listGenerations(sql, job.pipeline), await listSources(sql, job.pipeline)] as const,
    );
    const indexer = await job.store.read((sql) => findOtherWriter(sql, job.target));
    if (indexer)
      throw new GristmillError('invalid', `Index "${job.name}" is filled by ${indexer}. Name another with --index`);
    const sources = new NamedSources(paths, options, known);
    const missing = new Set(sources.named.filter(({ path }) => !isS3Url(path) && !existsSync(path)));
    if (generations.length === 0 && missing.size === sources.named.length) {
      job.note({ problems: paths.map((path) => errorAbout(path, 'does not exist')) });
      return;
    }
    const embeds = options.embed !== false;
    if (!embeds && generations.length > 1) {
      throw new GristmillError('invalid', 'a change of model is unfinished, and cannot go on with --no-embed');
    }

    // While a change of model is under way, the new model is the index's.
    const recorded = generations.map(({ definition }) => vectorFieldOf(definition)?.model).filter((model) => !!model);
    toolkit.recorded = recorded;
    const model = embeds ? await this.resolve(recorded, sources.toSync('named', ownPaths)) : recorded[0];
    const embedding = await compilePipeline(defaultPipeline(job.pipeline, model), toolkit.planSettings());
    // Without embedding, the index keeps its vector field and unchanged documents keep their vectors.
    const plain = async (): Promise<Pipeline> => ({
      ...(await compilePipeline(defaultPipeline(job.pipeline, undefined), toolkit.planSettings())),
      indexes: embedding.indexes,
    });
    const pipeline = embeds || !model ? embedding : await plain();

    const rebuilds = generations.length > 0 && !canKeepEntries(generations[0].definition, pipeline.indexes[0]);
    if (rebuilds)
      options.onNotice?.(
        `Rebuilding index "${job.pipeline}" for ${model?.reference}. Searches use the old one until that is done.`,
      );
    await job.commit((sql) =>
      saveSources(
        sql,
        job.pipeline,
        sources.all.filter((row) => !missing.has(row)),
      ),
    );
    await syncSources(job, sources.toSync(rebuilds || generations.length > 1 ? 'all' : 'named', ownPaths), {
      pipeline,
      alsoCurrent: embedding.digest,
      cached: new Set(pipeline.plan.filter(({ costly }) => costly)),
      reader: structuredReader(toolkit.cracker, maxFileBytesOf(options)),
      onProgress: options.onProgress,
      signal: toolkit.signal,
      stop: toolkit.stop,
      afterChanges: () => this.forgetSuperseded(sources),
    });
    await adviseOn(job);
  }

  /** `recorded` holds the index's models, the newest last. */
  private async resolve(recorded: readonly ModelRecord[], sources: readonly Source[]): Promise<ModelRecord> {
    const { toolkit, options } = this;
    let reference = options.embedding ?? recorded.at(-1)?.reference;
    if (reference === undefined) {
      const choice = await chooseModel(sources, toolkit.cracker, toolkit.signal);
      if (choice.notice) {
        this.job.note({ problems: [warningAbout(this.job.pipeline, choice.notice)] });
        options.onNotice?.(choice.notice);
      }
      reference = choice.reference;
    }
    return (await toolkit.embedder(reference)).model;
  }

  /** Only once the new source has documents: the link may lead to a volume that is not mounted. */
  private async forgetSuperseded({ superseded }: NamedSources): Promise<void> {
    const { job, toolkit } = this;
    for (const { old, by } of superseded) {
      const { documents } = await job.store.read((sql) => countRows(sql, job.pipeline, by.path));
      if (documents > 0) await (await import('./remove.js')).forget(job, old.path, toolkit.signal);
      else
        job.note({
          problems: [errorAbout(old.path, `was kept, as ${by.namedAs ?? by.path} now leads to no documents`)],
        });
    }
  }
}
