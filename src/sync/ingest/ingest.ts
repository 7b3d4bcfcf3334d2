import { existsSync } from 'node:fs';
import { GristmillError } from '../../definitions/errors.js';
import { vectorFieldOf } from '../../definitions/index-definition.js';
import type { JobReport } from '../../definitions/job.js';
import type { ModelRecord } from '../../definitions/model.js';
import { resolveModel } from '../../models/resolve.js';
import { SKILL_TYPES } from '../../skills/registry.js';
import type { Source } from '../../sources/source.js';
import { listGenerations } from '../../store/generations.js';
import { countRows } from '../../store/ledger.js';
import { listSources, saveSources } from '../../store/sources.js';
import type { Store } from '../../store/store.js';
import { canKeepEntries } from '../generation-change.js';
import { BYTES_PER_MB } from '../item-reader.js';
import { errorAbout, type Job, warningAbout } from '../job.js';
import { compilePipeline } from '../pipeline.js';
import { runJob } from '../run-job.js';
import { syncSources } from '../sync-sources.js';
import { Toolkit } from '../toolkit.js';
import { adviseOn } from './advice.js';
import { chooseModel } from './choose-model.js';
import { defaultPipeline } from './default-pipeline.js';
import { NamedSources } from './named-sources.js';
import { DEFAULT_MAX_FILE_MEGABYTES, type IngestOptions, indexNameOf } from './options.js';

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
  return runJob(context.store, indexNameOf(options), options, async (job) => {
    const { onDownload, onNotice, parseTimeoutSeconds: timeout } = options;
    const toolkit = new Toolkit(
      { modelsFolder: context.modelsFolder, onDownload, onNotice },
      timeout && timeout * 1000,
    );
    const stopper = new AbortController();
    const stop = (): void => stopper.abort(options.signal?.reason);
    stopper.signal.addEventListener('abort', () => void toolkit.close());
    options.signal?.addEventListener('abort', stop);
    try {
      options.signal?.throwIfAborted();
      await new IngestRun(context, job, toolkit, options, stopper).run(paths);
      return { sweep: !context.isFollowed?.() };
    } finally {
      options.signal?.removeEventListener('abort', stop);
      await toolkit.close();
    }
  });
}

class IngestRun {
  constructor(
    private readonly context: IngestContext,
    private readonly job: Job,
    private readonly toolkit: Toolkit,
    private readonly options: IngestOptions,
    private readonly stopper: AbortController,
  ) {}

  async run(paths: readonly string[]): Promise<void> {
    const { job, toolkit, options, stopper } = this;
    const { ownPaths } = this.context;
    const [generations, known] = await job.store.read(
      async (sql) => [await listGenerations(sql, job.pipeline), await listSources(sql, job.pipeline)] as const,
    );
    const sources = new NamedSources(paths, options, known);
    const missing = new Set(sources.named.filter(({ path }) => !existsSync(path)));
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
    const model = embeds ? await this.resolve(recorded, sources.toSync('named', ownPaths)) : recorded[0];
    if (model) toolkit.provide(model);
    const whole = defaultPipeline(job.pipeline, model);
    const embedding = compilePipeline(whole, SKILL_TYPES, toolkit);
    // Without embedding, the index keeps its vector field and unchanged documents keep their vectors.
    const pipeline = embeds
      ? embedding
      : compilePipeline({ ...defaultPipeline(job.pipeline, undefined), index: whole.index }, SKILL_TYPES, toolkit);

    const rebuilds = generations.length > 0 && !canKeepEntries(generations[0].definition, whole.index);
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
      cracker: toolkit.cracker,
      maxFileBytes: (options.maxFileMegabytes ?? DEFAULT_MAX_FILE_MEGABYTES) * BYTES_PER_MB,
      onProgress: options.onProgress,
      signal: stopper.signal,
      stop: (reason) => stopper.abort(reason),
      afterChanges: () => this.forgetSuperseded(sources),
    });
    await adviseOn(job);
  }

  /** `recorded` holds the index's models, the newest last. */
  private async resolve(recorded: readonly ModelRecord[], sources: readonly Source[]): Promise<ModelRecord> {
    const { toolkit, options, stopper } = this;
    let reference = options.embedding ?? recorded.at(-1)?.reference;
    if (reference === undefined) {
      const choice = await chooseModel(sources, toolkit.cracker, stopper.signal);
      if (choice.notice) {
        this.job.note({ problems: [warningAbout(this.job.pipeline, choice.notice)] });
        options.onNotice?.(choice.notice);
      }
      reference = choice.reference;
    }
    const known = recorded.find((model) => model.reference === reference) ?? recorded.at(-1);
    return resolveModel(reference, toolkit.models, known, stopper.signal);
  }

  /** Only once the new source has documents: the link may lead to a volume that is not mounted. */
  private async forgetSuperseded({ superseded }: NamedSources): Promise<void> {
    const { job, stopper } = this;
    for (const { old, by } of superseded) {
      const { documents } = await job.store.read((sql) => countRows(sql, job.pipeline, by.path));
      if (documents > 0) await (await import('./remove.js')).forget(job, old.path, stopper.signal);
      else
        job.note({
          problems: [errorAbout(old.path, `was kept, as ${by.namedAs ?? by.path} now leads to no documents`)],
        });
    }
  }
}
