import type { ModelRecord } from './model.js';
import type { Shape } from './shape.js';
import type { SkillDefinition } from './skillset.js';

export type SkillValues = Record<string, unknown>;

export interface SkillResult {
  /** JSON values, or a `Float32Array` for a vector. Those that the definition does not ask for may be left out. */
  outputs: SkillValues;
  warnings?: string[];
  /** Fails this record's document and no other. Such a result is never cached. */
  error?: string;
}

interface RunnerTraits {
  /**
   * All that decides a result besides the type, its version and the input values: models, code, and those
   * parameters that matter, but no secret. Default: all the parameters. It must cover the outputs asked for, if
   * others are left out.
   */
  identity?: unknown;
  /** The part of a record that decides its result. Default: all of it. */
  keyOf?(record: SkillValues): unknown;
  /** Set if calls leave the machine or the user's own code. Results of `web` calls are reused only under a `cache`. */
  outside?: 'model' | 'web';
  /** The vectors that it gives: a name that is equal exactly when they are comparable, and what embeds a query. */
  vectors?: { space: string; model?: ModelRecord };
  /** Things for the job to say once, such as which model stands in for another. */
  notices?: string[];
  /** Rejects the calls under way and ends any child processes. */
  close?(): Promise<void>;
}

export interface BatchRunner extends RunnerTraits {
  /** The most records in one call of `run`. They may come from several documents. */
  batchSize: number;
  /** The most calls under way at once. */
  parallelism: number;
  /** One result per record, in order. After a rejection, each document's records get a call of their own. */
  run(records: SkillValues[]): Promise<SkillResult[]>;
}

/** For work so light that a promise would cost more. */
export interface InstantRunner extends RunnerTraits {
  apply(record: SkillValues): SkillResult;
}

/** A skill at work: one definition, with its parameters applied. */
export type SkillRunner = BatchRunner | InstantRunner;

export interface InputSpec {
  shape: Shape;
  /**
   * When the value is missing or of another shape, a `required` input skips the record with a warning, an
   * `optional` one warns and is left out, and an `incidental` one is left out without a word.
   */
  presence: 'required' | 'optional' | 'incidental';
}

export const required = (shape: Shape): InputSpec => ({ shape, presence: 'required' });
export const optional = (shape: Shape): InputSpec => ({ shape, presence: 'optional' });
export const incidental = (shape: Shape): InputSpec => ({ shape, presence: 'incidental' });

/** In `inputs` and `outputs`, stands for every name that is not listed. */
export const ANY_NAME = '*';

export interface SkillType<Services, Parameters = unknown> {
  /** Changes whenever the same inputs would give other outputs. */
  version: number;
  /** Whether a result takes longer to compute than to look up. */
  costly: boolean;
  inputs: Record<string, InputSpec>;
  outputs: Record<string, Shape>;
  /**
   * Checks the definition's own properties, those that are null having been dropped, and fills in defaults.
   * It throws a `ZodError` or a `GristmillError`, also for a property that it does not know.
   */
  readParameters(given: SkillValues): Parameters;
  /** Warnings for `check` and the job, such as an output that will stay empty. It does no I/O. */
  advise?(parameters: Parameters, definition: SkillDefinition, choices: ModelChoices): string[];
  /** The parameters that are not needed, because a `--model` stands in. They may hold an unfilled `{{name}}`. */
  unread?(definition: SkillDefinition, choices: ModelChoices): string[];
  /** Throws for what `readParameters` cannot know. It may read local files, but contacts nothing and runs no user's code. */
  verify?(
    parameters: Parameters,
    definition: SkillDefinition,
    surroundings: ModelChoices & { baseFolder: string },
  ): void | Promise<void>;
  /** A run with nothing to do calls this too, so models are loaded by the first record and not here. */
  create(parameters: Parameters, services: Services, definition: SkillDefinition): SkillRunner | Promise<SkillRunner>;
}

export interface ModelChoices {
  /** The target of the `--model NAME=TARGET` that matches the first of `names` to have one. */
  modelFor(...names: string[]): string | undefined;
}
