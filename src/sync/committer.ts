import type { ResultCache } from '../enrich/cache.js';
import { saveResults } from '../store/results.js';
import { applyCommits, type Commit, loadOf } from './commit.js';
import type { Job } from './job.js';

/** The longest pause between transactions. Each writes a segment, and many small ones cost more to merge. */
const INTERVAL_MS = 1000;
/** Entries, or items without any, that fill a transaction. */
const FULL_LOAD = 8000;

/** Saves finished documents and computed results, many to a transaction. */
export class Committer {
  private waiting: Commit[] = [];
  private load = 0;
  private isSaving = false;
  /** A save is about to start, and will take whatever is waiting by then. */
  private isQueued = false;
  private saved: Promise<void> = Promise.resolve();
  private readonly timer: NodeJS.Timeout;

  /** After `onFailure`, nothing more is saved. */
  constructor(
    private readonly job: Job,
    private readonly cache: ResultCache,
    onFailure: (error: unknown) => void,
  ) {
    this.timer = setInterval(() => this.isSaving || this.flush().catch(onFailure), INTERVAL_MS);
  }

  /** Resolves at once, unless too much is waiting. */
  async add(commit: Commit): Promise<void> {
    this.waiting.push(commit);
    this.load += loadOf(commit);
    if (this.load >= FULL_LOAD) await this.flush();
  }

  flush(): Promise<void> {
    if (!this.isQueued) this.saved = this.saved.then(() => this.save());
    this.isQueued = true;
    return this.saved;
  }

  close(): Promise<void> {
    clearInterval(this.timer);
    return this.flush();
  }

  private async save(): Promise<void> {
    const { job, cache, waiting: commits } = this;
    this.isQueued = false;
    if (commits.length === 0 && !cache.hasUnsaved) return;
    this.waiting = [];
    this.load = 0;
    this.isSaving = true;
    await cache.drain((results) =>
      job.commit(async (sql) => {
        await saveResults(sql, job.pipeline, results);
        await applyCommits(sql, job, commits);
      }, commits),
    );
    this.isSaving = false;
    this.timer.refresh();
  }
}
