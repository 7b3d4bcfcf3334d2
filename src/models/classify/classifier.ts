import { join } from 'node:path';
import { once } from '../../definitions/once.js';
import type { ProcessPool } from '../../processes/pool.js';
import type { ClassifierHead } from '../bert/graph.js';
import { BUILD_FILES, readManifest } from '../local/build-layout.js';
import { modelPool } from '../local/model-pool.js';
import { taskModel } from '../local/task-model.js';
import type { ModelSettings } from '../settings.js';
import type { TextTokenizer } from '../tokenizer/tokenizer.js';

/** Raise it with any change to the build, or to the graph, that moves the scores. */
const FORMAT_VERSION = 1;

export interface ClassifierTask {
  /** The NAME of `--model NAME=TARGET`. */
  role: string;
  head: ClassifierHead;
  /** Throws if the task can make nothing of a model's labels. It runs before the weights are downloaded. */
  checkLabels(labels: string[]): void;
}

export interface ClassifierManifest {
  labels: string[];
  /** As the model card lists them. A model that lists none is taken to be English. */
  languages: string[];
  /** The most tokens in one run, special ones included. */
  window: number;
}

export interface Classifier extends Omit<ClassifierManifest, 'window'> {
  name: string;
  tokenizer: TextTokenizer;
  /** The most tokens that `logitsOf` takes. */
  room: number;
  /** A row of scores by label for each token, or one row for the text. */
  logitsOf(ids: readonly number[]): Promise<number[][]>;
}

export interface ClassifierHandle {
  identity: string;
  /** The first call downloads and builds the model, unless the models folder has it. */
  load(): Promise<Classifier>;
  close(): Promise<void>;
}

export function openClassifier(
  target: string,
  task: ClassifierTask,
  settings: ModelSettings,
  signal: AbortSignal,
): ClassifierHandle {
  const { name, identity, ready } = taskModel(
    target,
    {
      role: task.role,
      format: `${task.role}-classifier-${FORMAT_VERSION}`,
      build: async (...given) => (await import('./build.js')).buildClassifier(task, ...given),
    },
    settings,
    signal,
  );
  let pool: ProcessPool<number[], number[][]> | undefined;

  async function load(): Promise<Classifier> {
    const build = await ready();
    const { window, ...manifest } = readManifest<ClassifierManifest>(build);
    const { loadTokenizer } = await import('../tokenizer/tokenizer.js');
    const tokenizer = await loadTokenizer(join(build, BUILD_FILES.tokenizer), false);
    const { opening, closing } = tokenizer;
    return {
      ...manifest,
      name,
      tokenizer,
      room: window - opening.length - closing.length,
      async logitsOf(ids) {
        signal.throwIfAborted();
        const role = `the ${task.role} model`;
        pool ??= modelPool({ entry: '#dist/models/classify/child.js', role, depth: 4, args: [build] });
        const rows = await pool.run(opening.concat(ids, closing));
        return task.head === 'token' ? rows.slice(opening.length, opening.length + ids.length) : rows;
      },
    };
  }

  return { identity, load: once(load), close: async () => pool?.close() };
}
