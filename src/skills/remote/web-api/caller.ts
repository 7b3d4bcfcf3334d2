import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { GristmillError } from '../../../definitions/errors.js';
import type { SkillResult, SkillValues } from '../../../definitions/skill.js';
import type { JsonEndpoint } from '../../../models/json-call.js';

export interface CallerSettings extends Pick<JsonEndpoint, 'method' | 'headers' | 'timeoutMs'> {
  url: string;
  batchSize: number;
  parallelism: number;
  outputs: string[];
}

export interface CallerRequest {
  id: number;
  records: SkillValues[];
  token?: string;
}

export interface CallerReply {
  id: number;
  results: SkillResult[];
}

/** Makes a web skill's calls on a thread of its own, where no transaction delays a request or runs down its timeout. */
export class Caller {
  private worker?: Worker;
  private nextId = 0;
  private readonly waiting = new Map<number, { resolve(results: SkillResult[]): void; reject(error: Error): void }>();

  constructor(private readonly settings: CallerSettings) {}

  call(records: SkillValues[], token?: string): Promise<SkillResult[]> {
    const id = this.nextId++;
    this.worker ??= this.start();
    this.worker.postMessage({ id, records, token } satisfies CallerRequest);
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  async close(): Promise<void> {
    await this.end(new GristmillError('unavailable', 'the web skill was stopped'));
  }

  private start(): Worker {
    const entry = createRequire(import.meta.url).resolve('#dist/skills/remote/web-api/thread.js');
    return new Worker(entry, { workerData: this.settings, execArgv: [] })
      .on('message', ({ id, results }: CallerReply) => {
        this.waiting.get(id)?.resolve(results);
        this.waiting.delete(id);
      })
      .on('error', ({ message }) => this.end(new GristmillError('crashed', `the calling thread crashed (${message})`)));
  }

  private end(cause: Error): Promise<number> | undefined {
    const { worker } = this;
    this.worker = undefined;
    for (const { reject } of this.waiting.values()) reject(cause);
    this.waiting.clear();
    return worker?.terminate();
  }
}
