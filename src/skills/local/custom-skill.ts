// Runs what `defineSkill` describes, in the calling process or in a module skill's child.
import { z } from 'zod';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import { describeShape, fitsShape, type Shape } from '../../definitions/shape.js';
import { ANY_NAME, optional, required, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import { parametersOf } from '../../definitions/skillset.js';
import { isRecord } from '../../enrich/tree.js';
import { asJson } from '../../models/as-json.js';
import type { CustomSkill } from '../remote/define-skill.js';
import { askedFor } from '../remote/results.js';
import type { Skill } from '../services.js';

const shape: z.ZodType<Shape> = z.lazy(() =>
  z.union([z.enum(['string', 'number', 'boolean', 'vector', 'object', 'any']), z.tuple([shape]), shapes], {
    error: 'must be "string", "number", "boolean", "vector", "object" or "any", or a list or an object of those',
  }),
);
const shapes = z.record(z.string(), shape);
const code = z.custom((given) => typeof given === 'function', 'must be a function').optional();

const skillSchema = z
  .strictObject({
    type: z.string(),
    version: z.union([z.number(), z.string()]).optional(),
    inputs: shapes,
    optionalInputs: shapes.optional(),
    outputs: shapes,
    parameters: z.custom((given) => Object(given) === given, 'must be defaults or a schema').optional(),
    batchSize: z.int().min(1).optional(),
    parallelism: z.int().min(1).optional(),
    run: code,
    runBatch: code,
  })
  .refine(({ run, runBatch }) => !run !== !runBatch, 'it needs either "run" or "runBatch"')
  .refine(({ run, batchSize = 1 }) => !run || batchSize === 1, '"batchSize" needs "runBatch"');

export interface CallSettings {
  parameters: unknown;
  /** The outputs that the definition asks for. */
  outputs: readonly string[];
  signal: AbortSignal;
  describe?(error: unknown): string;
}

export function skillOf(skill: CustomSkill): Skill {
  checkSkill(skill);
  const { inputs, optionalInputs = {}, version = sourceOf(skill) } = skill;
  return {
    version: 1,
    costly: true,
    inputs: Object.fromEntries([
      ...Object.entries(optionalInputs).map(([name, shape]) => [name, optional(shape)]),
      ...Object.entries(inputs).map(([name, shape]) => [name, required(shape)]),
    ]),
    outputs: skill.outputs,
    readParameters: (given) => parametersFor(skill, given),
    create(parameters, { signal }, definition) {
      const outputs = definition.outputs.map(({ name }) => name).sort();
      // A function in this process cannot be ended, but a job that stops need not wait for it.
      const underWay = new Set<(reason: unknown) => void>();
      return {
        // A schema may make values that have no digest, such as patterns, so the definition's own count too.
        identity: [version, parameters, parametersOf(definition), outputs],
        ...capacityOf(skill),
        run: (records) =>
          new Promise((resolve, reject) => {
            underWay.add(reject);
            void callSkill(skill, records, { parameters, outputs, signal })
              .then(resolve)
              .finally(() => underWay.delete(reject));
          }),
        async close() {
          for (const reject of underWay) reject(new GristmillError('unavailable', 'the skill was stopped'));
        },
      };
    },
  };
}

export function checkSkill(skill: CustomSkill): void {
  const issue = skillSchema.safeParse(skill).error?.issues[0];
  if (!issue) return;
  const place = issue.path.length > 0 ? `"${issue.path.join('.')}": ` : '';
  throw new GristmillError('invalid', `The skill ${skill.type} is not valid: ${place}${issue.message}`);
}

export function capacityOf({ runBatch, batchSize = runBatch ? 16 : 1, parallelism = 4 }: CustomSkill): {
  batchSize: number;
  parallelism: number;
} {
  return { batchSize, parallelism };
}

function sourceOf({ type, run, runBatch }: CustomSkill): string {
  const source = String(run ?? runBatch);
  if (!/\{\s*\[native code\]\s*\}$/.test(source)) return source;
  throw new GristmillError('invalid', `The skill ${type} needs a "version", since a bound function shows no code`);
}

export function parametersFor({ parameters = {} }: CustomSkill, given: SkillValues): unknown {
  const defaults = parameters as SkillValues;
  if (typeof defaults.parse === 'function') return defaults.parse(given);
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(defaults, name)) throw new GristmillError('invalid', `there is no parameter "${name}"`);
    const expected = defaults[name] ?? value;
    if (kindOf(value) !== kindOf(expected))
      throw new GristmillError('invalid', `"${name}" must be ${kindOf(expected)}`);
  }
  return { ...defaults, ...given };
}

function kindOf(value: unknown): string {
  if (value === undefined || value === null) return 'nothing';
  return describeShape(Array.isArray(value) ? ['any'] : (typeof value as Shape));
}

/** It does not reject: a throw is the failure of the records that cause it. */
export async function callSkill(
  skill: CustomSkill,
  records: SkillValues[],
  settings: CallSettings,
): Promise<SkillResult[]> {
  const { signal, describe = messageOf } = settings;
  const warnings = records.map((): string[] => []);
  const warn = (index: number, message: string): void => void warnings[index].push(String(message));
  const context = { parameters: settings.parameters, signal };
  try {
    // Other skills read the same values, so the function gets a copy to do with as it likes.
    const copies = records.map((record) => structuredClone(record));
    const returned = skill.runBatch
      ? await skill.runBatch(copies, { ...context, warn })
      : [await skill.run?.(copies[0], { ...context, warn: (message) => warn(0, message) })];
    if (!Array.isArray(returned) || returned.length !== records.length) {
      throw new Error('"runBatch" must return a list with one result for each record');
    }
    return returned.map((one, at) =>
      one instanceof Error
        ? { outputs: {}, warnings: warnings[at], error: describe(one) }
        : resultOf(one, skill, settings.outputs, warnings[at]),
    );
  } catch (error) {
    if (records.length === 1 || signal.aborted) return records.map(() => ({ outputs: {}, error: describe(error) }));
    const results: SkillResult[] = [];
    for (const record of records) results.push(...(await callSkill(skill, [record], settings)));
    return results;
  }
}

function resultOf(returned: unknown, skill: CustomSkill, names: readonly string[], warnings: string[]): SkillResult {
  const failure = (error: string): SkillResult => ({ outputs: {}, warnings, error });
  if (!isRecord(returned)) return failure(`it returned ${kindOf(returned)} instead of an object of outputs`);
  const result = askedFor(names, returned, warnings);
  for (const [name, value] of Object.entries(result.outputs)) {
    try {
      // A copy in JSON is what the cache would give back, and is safe from later changes.
      const copy = value instanceof Float32Array ? value.slice() : JSON.parse(JSON.stringify({ value }, asJson)).value;
      const shape = skill.outputs[name] ?? skill.outputs[ANY_NAME];
      if (!fitsShape(copy, shape) && copy !== null && copy !== undefined) {
        return failure(`its output "${name}" is not ${describeShape(shape)}`);
      }
      result.outputs[name] = copy;
    } catch (error) {
      return failure(`its output "${name}" is not JSON (${messageOf(error).split('\n')[0]})`);
    }
  }
  return result;
}
