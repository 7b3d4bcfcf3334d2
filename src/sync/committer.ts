import type { ResultCache } from '../enrich/cache.js';
import { saveResults } from '../store/results.js';
import { applyCommits, type Commit } from './commit.js';
import type { Job } from './job.js';

/** The longest that finished work waits to be saved and searchable. */
const INTERVAL_MS = 500;
/** Entries, or items without any, that fill a transaction. */
const FULL_LOAD = 4000;

/** Saves finished documents and computed results, many to a transaction. */
export class Committer {
  private waiting: Commit[] = [];
  private load = 0;
  private saved: Promise<void> = Promise.resolve();
  private readonly timer: NodeJS.Timeout;

  /** After `onFailure`, nothing more is saved. */
  constructor(
    private readonly job: Job,
    private readonly cache: ResultCache,
    onFailure: (error: unknown) => void,
  ) {
    this.timer = setInterval(() => this.flush().catch(onFailure), INTERVAL_MS);
  }

  /** Resolves at once, unless too much is waiting. */
  async add(commit: Commit): Promise<void> {
    this.waiting.push(commit);
    this.load += ('entries' in commit && commit.entries?.length) || 1;
    if (this.load >= FULL_LOAD) await this.flush();
  }

  flush(): Promise<void> {
    this.saved = this.saved.then(() => this.save());
    return this.saved;
  }

  close(): Promise<void> {
    clearInterval(this.timer);
    return this.flush();
  }

  private async save(): Promise<void> {
    const { job, cache, waiting: commits } = this;
    if (commits.length === 0 && !cache.hasUnsaved) return;
    this.waiting = [];
    this.load = 0;
    await cache.drain((results) =>
      job.commit(async (sql) => {
        await saveResults(sql, job.pipeline, results);
        await applyCommits(sql, job.pipeline, commits);
      }, commits),
    );
    this.timer.refresh();
  }
}
