import type { ProcessPool } from '../../processes/pool.js';
import { readManifest } from '../local/build-layout.js';
import { modelPool } from '../local/model-pool.js';
import { type TaskModel, taskModel } from '../local/task-model.js';
import type { ModelSettings } from '../settings.js';
import { TAGGING_TASK, type TaggerManifest } from './task.js';

const MEMORY_LIMIT_BYTES = 4 * 2 ** 30;

export interface LabelScore {
  name: string;
  confidence: number;
}

/** An image classifier. The first picture downloads it and starts its children. */
export class Tagger {
  readonly model: TaskModel;
  private running?: { labels: string[]; pool: ProcessPool<Uint8Array, number[]> };

  constructor(
    target: string,
    settings: ModelSettings,
    private readonly signal: AbortSignal,
  ) {
    this.model = taskModel(target, TAGGING_TASK, settings, signal);
  }

  /** Every label, in the model's order. */
  async score(picture: Uint8Array): Promise<LabelScore[]> {
    const build = await this.model.ready();
    this.signal.throwIfAborted();
    this.running ??= {
      labels: readManifest<TaggerManifest>(build).labels,
      pool: modelPool({
        entry: '#dist/models/image/child.js',
        role: 'the image model',
        args: [build],
        depth: 2,
        memoryLimitBytes: MEMORY_LIMIT_BYTES,
      }),
    };
    const { labels, pool } = this.running;
    return (await pool.run(picture)).map((confidence, label) => ({ name: labels[label], confidence }));
  }

  async close(): Promise<void> {
    await this.running?.pool.close();
  }
}
