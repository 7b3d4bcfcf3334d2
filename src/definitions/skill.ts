import type { ModelRecord } from './model.js';

export type SkillValues = Record<string, unknown>;

export interface SkillResult {
  outputs: SkillValues;
  warnings?: string[];
}

/** A skill at work: one definition, with its parameters applied. */
export interface SkillRunner {
  /** The most records in one call of `run`. They may come from several documents. */
  batchSize: number;
  /** The most calls under way at once. */
  parallelism: number;
  /** The model that the `model` parameter named. */
  model?: ModelRecord;
  /** One result per record, in order. A rejection fails the records of this call and no others. */
  run(records: SkillValues[]): Promise<SkillResult[]>;
}

export interface SkillType<Services> {
  /** The `@odata.type` that definitions use. */
  type: string;
  /** Changes whenever the same inputs would give other outputs. */
  version: number;
  /** Whether results are worth keeping in the cache. */
  costly: boolean;
  parameters: readonly string[];
  inputs: Record<string, 'required' | 'optional'>;
  outputs: readonly string[];
  create(parameters: SkillValues, services: Services): SkillRunner;
}
