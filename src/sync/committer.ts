import type { ResultCache } from '../enrich/cache.js';
import { type Batch, writeBatch } from './batch.js';
import { type Commit, loadOf, writesOf } from './commit.js';
import type { Job } from './job.js';
import { WriterThread } from './writer-thread.js';

/** The longest pause between transactions. Each writes a segment, and many small ones cost more to merge. */
const INTERVAL_MS = 1000;
/** Entries, or items without any, that fill a transaction. */
const FULL_LOAD = 8000;
/** From this load on, writing is most of the work, and gets a thread of its own. */
const HEAVY_LOAD = 2000;

/** Saves finished documents and computed results, many to a transaction. */
export class Committer {
  private waiting: Commit[] = [];
  private load = 0;
  private isSaving = false;
  /** A save is about to start, and will take whatever is waiting by then. */
  private isQueued = false;
  private saved: Promise<void> = Promise.resolve();
  /** Resolves as the latest save starts. */
  private started: Promise<void> = this.saved;
  private thread?: WriterThread;
  private readonly timer: NodeJS.Timeout;

  /** After `onFailure`, nothing more is saved. Without `hasSpareCore`, a thread would only take from the parsers. */
  constructor(
    private readonly job: Job,
    private readonly cache: ResultCache,
    private readonly onFailure: (error: unknown) => void,
    private readonly hasSpareCore: boolean = false,
  ) {
    this.timer = setInterval(() => this.isSaving || this.flush().catch(onFailure), INTERVAL_MS);
  }

  /** Gives a promise to wait for only when a full load is ready. */
  add(commit: Commit): Promise<void> | undefined {
    this.waiting.push(commit);
    this.load += loadOf(commit);
    const startsThread = this.hasSpareCore && !this.thread && !this.isSaving;
    if (this.load < (startsThread ? HEAVY_LOAD : FULL_LOAD)) return undefined;
    this.flush().catch(this.onFailure);
    return this.started;
  }

  flush(): Promise<void> {
    if (!this.isQueued) [this.started, this.saved] = [this.saved, this.saved.then(() => this.save())];
    this.isQueued = true;
    return this.saved;
  }

  close(): Promise<void> {
    clearInterval(this.timer);
    return this.flush().finally(() => this.thread?.close());
  }

  private async save(): Promise<void> {
    const { job, cache, waiting: commits, load } = this;
    this.isQueued = false;
    if (commits.length === 0 && !cache.hasUnsaved) return;
    this.waiting = [];
    this.load = 0;
    this.isSaving = true;
    const names = { id: job.id, pipeline: job.pipeline, name: job.name };
    await cache.drain((results) =>
      job.commitThrough(
        (record) => this.write({ job: names, record, results, commits: commits.map(writesOf) }, load),
        commits,
      ),
    );
    this.isSaving = false;
    this.timer.refresh();
  }

  private write(batch: Batch, load: number): Promise<void> {
    const { store } = this.job;
    if (this.hasSpareCore && load >= HEAVY_LOAD) this.thread ??= new WriterThread(store.address);
    return this.thread?.write(batch) ?? writeBatch(store, batch);
  }
}
