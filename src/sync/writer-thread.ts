import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { type ErrorCode, GristmillError } from '../definitions/errors.js';
import type { Batch } from './batch.js';

export type WriterReply = { code?: ErrorCode; message: string } | null;

/** Writes batches, one at a time, on another core, while this thread builds the next. */
export class WriterThread {
  private readonly worker: Worker;
  private readonly ended: Promise<unknown>;

  constructor(address: string) {
    const entry = createRequire(import.meta.url).resolve('#dist/sync/writer-thread-main.js');
    // A batch then dies young.
    const resourceLimits = { maxYoungGenerationSizeMb: 96 };
    this.worker = new Worker(entry, { workerData: address, execArgv: [], resourceLimits });
    this.ended = once(this.worker, 'exit');
    this.ended.catch(() => {});
  }

  async write(batch: Batch): Promise<void> {
    this.worker.postMessage(batch);
    const [reply] = (await Promise.race([once(this.worker, 'message'), this.ended])) as [WriterReply];
    if (reply) throw reply.code ? new GristmillError(reply.code, reply.message) : new Error(reply.message);
  }

  async close(): Promise<void> {
    this.worker.postMessage(null);
    await this.ended;
  }
}
