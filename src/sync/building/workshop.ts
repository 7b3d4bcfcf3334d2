import { ResultCache } from '../../enrich/cache.js';
import { Estimator } from '../../enrich/estimator.js';
import { Executor } from '../../enrich/executor.js';
import type { Step } from '../../enrich/planner.js';
import { reserveIds } from '../../store/store.js';
import type { Commit } from '../commit.js';
import { Committer } from '../committer.js';
import type { Freshness } from '../freshness.js';
import type { Job } from '../job.js';
import type { Pipeline } from '../pipeline.js';
import { BYTES_PER_MB } from '../reading/file-bytes.js';
import type { ItemReader } from '../reading/reader.js';
import { WorkWindow } from '../work-window.js';
import { DocumentBuilder } from './document-builder.js';
import type { FailureLimits } from './failure-limits.js';
import { RepeatedWarnings } from './repeated-warnings.js';

const IDS_RESERVED = 1024;
const FEWEST_UNDER_WAY = 256;
const MOST_UNDER_WAY = 20_000;

export interface WorkshopSettings {
  pipeline: Pipeline;
  reader: ItemReader;
  /** The steps whose results are cached. */
  cached: ReadonlySet<Step>;
  freshness: Freshness;
  limits?: FailureLimits;
  signal: AbortSignal;
  /** Aborts `signal`. Called when the store cannot be written, which dooms all further work. */
  stop(reason: unknown): void;
}

/** What the items of one job share while they are built. */
export class Workshop {
  readonly builder: DocumentBuilder;
  readonly committer: Committer;
  readonly freshness: Freshness;
  /** Enough documents for every skill to have full calls under way, and as many ready. */
  readonly appetite: number;
  private readonly warnings = new RepeatedWarnings();
  private readonly parts: WorkWindow;
  private ids: Promise<{ next: number; end: number }> = Promise.resolve({ next: 0, end: 0 });

  constructor(
    readonly job: Job,
    private readonly settings: WorkshopSettings,
  ) {
    const { pipeline, cached, freshness, limits, signal, stop } = settings;
    const { isRehearsal, skills: tallies } = job;
    const results = new ResultCache(job.store);
    const cache = { results, steps: cached };
    const executor = new (isRehearsal ? Estimator : Executor)({
      plan: pipeline.plan,
      cache,
      tallies,
      signal: limits ? AbortSignal.any([signal, limits.signal]) : signal,
    });
    this.builder = new DocumentBuilder({ pipeline, freshness, executor, warnings: this.warnings, signal });
    this.committer = new Committer(job, results, stop, 'read' in settings.reader);
    this.freshness = freshness;
    const loads = pipeline.plan.map(({ runner }) => ('run' in runner ? 2 * runner.batchSize * runner.parallelism : 0));
    this.appetite = Math.min(Math.max(FEWEST_UNDER_WAY, ...loads), MOST_UNDER_WAY);
    this.parts = new WorkWindow({ count: this.appetite, bytes: 16 * BYTES_PER_MB });
  }

  /** No further document should be started. */
  get isStopping(): boolean {
    return this.settings.signal.aborted || this.settings.limits?.passed !== undefined;
  }

  add(commit: Commit): Promise<void> | undefined {
    if (commit.counts?.failed) this.settings.limits?.count(true);
    return this.committer.add(commit);
  }

  /** For a document that was worked on, which takes a place in a batch even if it succeeds. */
  addDocument(commit: Commit): Promise<void> | undefined {
    if (!commit.counts?.failed) this.settings.limits?.count(false);
    return this.add(commit);
  }

  /** Resolves once the work on one document of a parent has started. */
  admitPart(bytes: number, work: () => Promise<void>): Promise<void> {
    return this.parts.admit(bytes, () => work().catch(this.settings.stop));
  }

  /** A ledger id for a new parent, whose documents need it before it is saved. */
  async nextId(): Promise<number> {
    let id = 0;
    this.ids = this.ids.then(async ({ next, end }) => {
      if (next === end) {
        await this.job.commit(async (sql) => {
          next = await reserveIds(sql, 'item', IDS_RESERVED);
        });
        end = next + IDS_RESERVED;
      }
      id = next;
      return { next: next + 1, end };
    });
    await this.ids;
    return id;
  }

  close(): Promise<void> {
    this.job.note({ problems: this.warnings.rest(this.job.name) });
    return this.committer.close();
  }
}
