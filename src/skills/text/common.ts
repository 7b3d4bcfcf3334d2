// What the text analysis skills share.
import { z } from 'zod';
import { ignored } from '../../definitions/schemas/values.js';
import { type BatchRunner, optional, required, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import type { SkillDefinition } from '../../definitions/skillset.js';
import { shareTurn } from '../../processes/turns.js';

export const TEXT_INPUTS = { text: required('string'), languageCode: optional('string') };

export const defaultLanguageCode = z
  .string()
  .trim()
  .optional()
  .transform((code) => code || 'en');
export const minimumPrecision = z.number().min(0).max(1).default(0);
/** Names a version of Azure's hosted models, so it is accepted and dropped. */
export const modelVersion = ignored.transform(() => undefined);

export function asksFor(definition: SkillDefinition, output: string): boolean {
  return definition.outputs.some(({ name }) => name === output);
}

export function noOutput(warning: string): SkillResult {
  return { outputs: {}, warnings: [warning] };
}

/** To two decimals, as Azure gives scores. */
export function rounded(score: number): number {
  return Math.round(score * 100) / 100;
}

export type Analysis = (text: string, record: SkillValues) => SkillResult | Promise<SkillResult>;

/** Analyses each record by itself. Empty text gets a warning instead. */
export function textRunner(analyse: Analysis, parallelism: number = 1): BatchRunner {
  return {
    batchSize: 1,
    parallelism,
    async run([record]) {
      await shareTurn();
      const text = record.text as string;
      return [/\S/.test(text) ? await analyse(text, record) : noOutput('The text is empty.')];
    },
  };
}
