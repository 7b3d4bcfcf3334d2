import type { InitOptions } from '../check/init.js';
import { GristmillError } from '../definitions/errors.js';
import type { JobReport } from '../definitions/job.js';
import type { Finding } from '../definitions/pipeline.js';
import { defaultModelsFolder } from '../models/settings.js';
import type { Evaluation } from '../search/evaluation/evaluate.js';
import { canonicalPath } from '../sources/paths.js';
import { openSqliteStore, sqliteStoreExists } from '../store/sqlite/sqlite-store.js';
import type { Store } from '../store/store.js';
import type { Inspection } from '../sync/indexer/inspect.js';
import type { ResetReport } from '../sync/indexer/reset.js';
import type { IngestContext } from '../sync/ingest/ingest.js';
import { checkIngestOptions, type IngestOptions, indexNameOf, sourcePaths } from '../sync/ingest/options.js';
import type { JobControls } from '../sync/run-job.js';
import type { IndexStatus } from '../sync/status.js';
import type { DefinitionOptions } from './definitions.js';
import type { EvaluateOptions } from './evaluation.js';
import type { Folders, ResetOptions, RunOptions, RunReport } from './indexers.js';
import type { InspectOptions } from './inspection.js';
import type { Hit, PassageSearch, SearchOptions } from './search.js';

export interface GristmillOptions {
  /** Where indexes are kept. Default: `GRISTMILL_DATA`, else `.gristmill`. The first `ingest` makes it. */
  data?: string;
  /** Where downloaded models are kept. Default: `GRISTMILL_MODELS`, else the user's cache folder. */
  models?: string;
}

/** The indexes of one data folder. Any number of instances and processes may share it. Each method loads its own code. */
export class Gristmill {
  private opened?: Promise<Store>;
  private passages?: PassageSearch;
  private readonly closing = new AbortController();
  private readonly running = new Set<Promise<unknown>>();

  private constructor(
    readonly dataFolder: string,
    private readonly modelsFolder: string,
  ) {}

  /** Rejects if the folder has a store that this release cannot read. */
  static async open({ data, models }: GristmillOptions = {}): Promise<Gristmill> {
    if (data === '' || models === '') throw new GristmillError('invalid', 'The name of a folder is empty');
    const dataFolder = canonicalPath(data ?? (process.env.GRISTMILL_DATA || '.gristmill'));
    const mill = new Gristmill(dataFolder, canonicalPath(models ?? defaultModelsFolder()));
    if (sqliteStoreExists(dataFolder)) await mill.store();
    return mill;
  }

  /** Syncs folders or files. What goes wrong with them or with the model is in the report: only bad options reject. */
  ingest(paths: string | readonly string[], options: IngestOptions = {}): Promise<JobReport> {
    return this.track(async () => {
      const [context, roots, stoppable] = await this.prepareIngest(paths, options);
      return (await import('../sync/ingest/ingest.js')).ingest(context, roots, stoppable);
    });
  }

  /** Syncs now and after every change, yielding each job's report, until the signal aborts or the loop is left. */
  async *watch(paths: string | readonly string[], options: IngestOptions = {}): AsyncGenerator<JobReport> {
    const [context, roots, stoppable] = await this.prepareIngest(paths, options);
    const reports = (await import('../sync/ingest/watch.js')).watch(context, roots, stoppable);
    try {
      while (!stoppable.signal?.aborted) {
        const next = await this.track(() => reports.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      await reports.return(undefined);
    }
  }

  /** Runs the indexers of a folder of definitions. Invalid ones reject with a `DefinitionError`, and nothing changes. */
  run(folder: string, options: RunOptions = {}): Promise<RunReport> {
    return this.track(async () => {
      const { run } = await import('./indexers.js');
      return run(folder, this.stoppable(options), this.folders(), () => this.store());
    });
  }

  /** What is wrong or doubtful in a folder of definitions. It contacts nothing. */
  check(folder: string, options: DefinitionOptions = {}): Promise<{ findings: Finding[] }> {
    return this.track(async () => {
      const { findings } = await (await import('./definitions.js')).checkDefinitions(folder, options);
      return { findings };
    });
  }

  /** The documents and skill calls that `run` would cost. It calls no model or endpoint, and writes nothing. */
  plan(folder: string, options: RunOptions = {}): Promise<RunReport> {
    return this.track(async () => {
      const { plan } = await import('./indexers.js');
      return plan(folder, this.stoppable(options), this.folders(), this.hasStore() ? await this.store() : undefined);
    });
  }

  /** Has the next `run` redo everything, or the named documents or skills. */
  reset(folder: string, options: ResetOptions = {}): Promise<{ resets: ResetReport[] }> {
    return this.track(async () => {
      const { reset } = await import('./indexers.js');
      return reset(folder, this.stoppable(options), await this.existingStore());
    });
  }

  /** One document's tree, skill calls and entries. It runs the skills, and writes nothing. */
  inspect(file: string, options: InspectOptions = {}): Promise<Inspection> {
    return this.track(async () =>
      (await import('./inspection.js')).inspectFile(file, this.stoppable(options), this.folders()),
    );
  }

  /** Writes the pipeline of `ingest` as definitions to edit. */
  init(folder: string, options: InitOptions = {}): Promise<{ files: string[] }> {
    return this.track(async () => ({
      files: await (await import('../check/init.js')).writeDefaultDefinitions(folder, options),
    }));
  }

  /** `text` is plain words, with no operators. `*` lists everything, by id. */
  search(text: string, options: SearchOptions = {}): Promise<{ hits: Hit[] }> {
    return this.track(async () => (await this.passageSearch()).search(text, options));
  }

  /** Forgets a source, or a folder or file within one. */
  remove(path: string, options: JobControls & { index?: string } = {}): Promise<JobReport> {
    return this.track(async () => {
      const { remove } = await import('../sync/ingest/remove.js');
      return remove(await this.existingStore(), indexNameOf(options), sourcePaths(path)[0], this.stoppable(options));
    });
  }

  /** Takes all that an indexer wrote out of its indexes. */
  removeIndexer(name: string, options: JobControls = {}): Promise<JobReport> {
    return this.track(async () => {
      const { removeIndexer } = await import('../sync/indexer/retire.js');
      return removeIndexer(await this.existingStore(), name, this.stoppable(options));
    });
  }

  /** The last 100 jobs of each index, newest first. */
  jobs({ id, index }: { id?: number; index?: string } = {}): Promise<{ jobs: JobReport[] }> {
    return this.track(async () => {
      const { listJobs } = await import('../sync/run-job.js');
      const jobs = this.hasStore() ? await listJobs(await this.store(), { id, index }) : [];
      if (id !== undefined && jobs.length === 0) throw new GristmillError('notFound', `There is no job ${id}`);
      return { jobs };
    });
  }

  status({ index }: { index?: string } = {}): Promise<{ indexes: IndexStatus[] }> {
    return this.track(async () => {
      const { readStatus } = await import('../sync/status.js');
      const indexes = this.hasStore() ? await (await this.store()).read((sql) => readStatus(sql, index)) : [];
      if (index !== undefined && indexes.length === 0)
        throw new GristmillError('notFound', `There is no index "${index}"`);
      return { indexes };
    });
  }

  /** Scores an index against relevance judgements. */
  evaluate(options: EvaluateOptions): Promise<Evaluation> {
    return this.track(async () => {
      const { evaluateIndex } = await import('./evaluation.js');
      return evaluateIndex(await this.existingStore(), await this.passageSearch(), options);
    });
  }

  /** Interrupts this instance's jobs, waits for its other calls, and frees the store and the models. */
  async close(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort();
    await Promise.allSettled(this.running);
    await this.passages?.close();
    await (await this.opened)?.close();
  }

  private async track<Result>(call: () => Promise<Result>): Promise<Result> {
    if (this.closing.signal.aborted) throw new GristmillError('invalid', 'This Gristmill has been closed');
    const result = call();
    this.running.add(result);
    return result.finally(() => this.running.delete(result));
  }

  private stoppable<Options extends JobControls>(options: Options): Options {
    return { ...options, signal: AbortSignal.any([this.closing.signal, ...(options.signal ? [options.signal] : [])]) };
  }

  private async prepareIngest(
    paths: string | readonly string[],
    options: IngestOptions,
  ): Promise<[IngestContext, string[], IngestOptions]> {
    checkIngestOptions(options);
    const roots = sourcePaths(paths);
    const { dataFolder, modelsFolder, ownPaths } = this.folders();
    if (roots.map(canonicalPath).includes(dataFolder)) {
      throw new GristmillError('invalid', `${dataFolder} cannot be both the folder to ingest and the data folder`);
    }
    return [{ store: await this.store(), modelsFolder, ownPaths }, roots, this.stoppable(options)];
  }

  private folders(): Folders {
    const { dataFolder, modelsFolder } = this;
    // Output may be sent to a file in the folder, and a watch would then never rest.
    const ownPaths = [dataFolder, modelsFolder, canonicalPath('/dev/stdout'), canonicalPath('/dev/stderr')];
    return { dataFolder, modelsFolder, ownPaths };
  }

  private hasStore(): boolean {
    return this.opened !== undefined || sqliteStoreExists(this.dataFolder);
  }

  private store(): Promise<Store> {
    this.opened ??= openSqliteStore(this.dataFolder).catch((error: unknown) => {
      this.opened = undefined;
      throw error;
    });
    return this.opened;
  }

  private async existingStore(): Promise<Store> {
    if (this.hasStore()) return this.store();
    throw new GristmillError(
      'notFound',
      `There is no index in ${this.dataFolder}. Make one with: gristmill ingest FOLDER, or gristmill run DIR`,
    );
  }

  private async passageSearch(): Promise<PassageSearch> {
    if (this.passages) return this.passages;
    const [{ PassageSearch }, store] = await Promise.all([import('./search.js'), this.existingStore()]);
    this.passages ??= new PassageSearch(store, { modelsFolder: this.modelsFolder });
    return this.passages;
  }
}
