import { hasCode } from '../definitions/errors.js';
import type { SkillTally } from '../definitions/job.js';
import type { BatchRunner, SkillResult, SkillValues } from '../definitions/skill.js';

/** After this many calls in a row find the skill's service out of reach, the job stops waiting for it. */
const MAX_UNAVAILABLE_IN_A_ROW = 16;
/** How long a call to an outside endpoint is held back for more records to fill it. */
const LINGER_MS = 50;

interface Waiting {
  arrivedAt: number;
  inputs: SkillValues;
  document: object;
  resolve(result: SkillResult): void;
  reject(error: unknown): void;
}

/** Gathers one skill's records from many documents into calls, first come first served. */
export class Batcher {
  private queue: Waiting[] = [];
  private taken = 0;
  private running = 0;
  private scheduled = false;
  private lingering?: NodeJS.Timeout;
  private busySince = 0;
  private unavailableInARow = 0;
  private givenUp: unknown;

  constructor(
    private readonly runner: BatchRunner,
    private readonly tally: SkillTally,
    private readonly signal: AbortSignal,
  ) {}

  /** `document` tells whose record this is. */
  submit(inputs: SkillValues, document: object): Promise<SkillResult> {
    if (!this.scheduled) {
      this.scheduled = true;
      // Lets the records that are ready in this turn share a call.
      setImmediate(() => {
        this.scheduled = false;
        this.dispatch();
      });
    }
    const arrivedAt = performance.now();
    return new Promise((resolve, reject) => this.queue.push({ arrivedAt, inputs, document, resolve, reject }));
  }

  private dispatch(): void {
    clearTimeout(this.lingering);
    while (this.running < this.runner.parallelism && this.taken < this.queue.length) {
      const patience = this.patience();
      if (patience > 0) {
        this.lingering = setTimeout(() => this.dispatch(), patience);
        return;
      }
      const batch = this.queue.slice(this.taken, this.taken + this.runner.batchSize);
      this.taken += batch.length;
      if (this.taken * 2 >= this.queue.length) [this.queue, this.taken] = [this.queue.slice(this.taken), 0];
      if (this.running++ === 0) this.busySince = performance.now();
      void this.call(batch).then(() => {
        const now = performance.now();
        this.tally.seconds += (now - this.busySince) / 1000;
        this.busySince = now;
        this.running--;
        this.dispatch();
      });
    }
  }

  /** The milliseconds that the next call may still wait. */
  private patience(): number {
    if (!this.runner.outside || this.queue.length - this.taken >= this.runner.batchSize) return 0;
    return this.queue[this.taken].arrivedAt + LINGER_MS - performance.now();
  }

  private async call(batch: Waiting[]): Promise<void> {
    try {
      this.signal.throwIfAborted();
      if (this.givenUp) throw this.givenUp;
      const results = await this.runner.run(batch.map(({ inputs }) => inputs));
      if (results.length !== batch.length)
        throw new Error(`gave ${results.length} results for ${batch.length} records`);
      this.unavailableInARow = 0;
      this.tally.ran += batch.length;
      for (const [index, { resolve }] of batch.entries()) resolve(results[index]);
    } catch (error) {
      if (hasCode(error, 'unavailable') && ++this.unavailableInARow >= MAX_UNAVAILABLE_IN_A_ROW) this.givenUp = error;
      await this.isolate(batch, error);
    }
  }

  /** One document's record may have spoilt the call, so the others get calls of their own. */
  private async isolate(batch: Waiting[], error: unknown): Promise<void> {
    const documents = new Set(batch.map(({ document }) => document));
    if (documents.size === 1) {
      for (const { reject } of batch) reject(error);
      return;
    }
    for (const document of documents) await this.call(batch.filter((waiting) => waiting.document === document));
  }
}
