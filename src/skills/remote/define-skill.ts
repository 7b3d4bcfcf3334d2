// The library loads this file for every command, so it loads the code that runs a skill only when one is used.
import { GristmillError } from '../../definitions/errors.js';
import type { Shape } from '../../definitions/shape.js';
import type { SkillRegistry } from '../services.js';

type Shapes = Readonly<Record<string, Shape>>;
type Awaitable<Value> = Value | Promise<Value>;

interface ValuesByShape {
  string: string;
  number: number;
  boolean: boolean;
  vector: Float32Array | number[];
  object: Record<string, unknown>;
  any: unknown;
}

type ValueOf<Given> = Given extends keyof ValuesByShape
  ? ValuesByShape[Given]
  : Given extends readonly [infer Element]
    ? ValueOf<Element>[]
    : { -readonly [Name in keyof Given]: ValueOf<Given[Name]> };

type ResultOf<Outputs> = { -readonly [Name in keyof Outputs]?: ValueOf<Outputs[Name]> | null };
type ParametersOf<Given> = Given extends { parse(given: unknown): infer Parsed } ? Parsed : Given;

interface SkillContext<Parameters> {
  parameters: Parameters;
  /** Aborts when the job stops. */
  signal: AbortSignal;
}

export interface RecordContext<Parameters = Record<string, unknown>> extends SkillContext<Parameters> {
  warn(message: string): void;
}

export interface BatchContext<Parameters = Record<string, unknown>> extends SkillContext<Parameters> {
  /** `index` is the record's position in the batch. */
  warn(index: number, message: string): void;
}

/** It has either `run` or `runBatch`. */
export interface CustomSkill<Inputs = Shapes, Optional = Shapes, Outputs = Shapes, Parameters = unknown> {
  /** What definitions give as `@odata.type`, such as `#Contoso.WordCount`. */
  type: string;
  /** Change it to have results computed again. Default: the text of `run` or `runBatch`, and nothing that it calls. */
  version?: number | string;
  /** A record that lacks one is skipped with a warning. */
  inputs: Inputs;
  optionalInputs?: Optional;
  outputs: Outputs;
  /** The definition's own properties: their defaults, or a schema with `parse`, such as zod's. */
  parameters?: Parameters;
  /** The most records in a call of `runBatch`. Default 16. */
  batchSize?: number;
  /** The most calls under way at once. Default 4. */
  parallelism?: number;
  /** A throw fails the record's document, and no other. */
  run?(
    inputs: ValueOf<Inputs> & Partial<ValueOf<Optional>>,
    context: RecordContext<ParametersOf<Parameters>>,
  ): Awaitable<ResultOf<Outputs>>;
  /** One result for each record, in order; an `Error` fails its record. After a throw, each record is tried alone. */
  runBatch?(
    records: (ValueOf<Inputs> & Partial<ValueOf<Optional>>)[],
    context: BatchContext<ParametersOf<Parameters>>,
  ): Awaitable<(ResultOf<Outputs> | Error)[]>;
}

/** Gives a skill's function its types. Pass the result in `skills`, or export it from a `#Gristmill.ModuleSkill` file. */
export function defineSkill<
  const Inputs extends Shapes,
  const Outputs extends Shapes,
  const Optional extends Shapes = Record<never, never>,
  Parameters extends object = Record<never, never>,
>(skill: CustomSkill<Inputs, Optional, Outputs, Parameters>): CustomSkill<Inputs, Optional, Outputs, Parameters> {
  return skill;
}

export function registryOf(skills: readonly CustomSkill[]): SkillRegistry {
  const registry: SkillRegistry = {};
  for (const skill of skills) {
    if (typeof skill?.type !== 'string') throw new GristmillError('invalid', 'Each of "skills" needs a "type"');
    const type = skill.type.replace(/^#?/, '#');
    if (type in registry) throw new GristmillError('invalid', `Two of "skills" have the type ${type}`);
    registry[type] = async () => (await import('../local/custom-skill.js')).skillOf(skill);
  }
  return registry;
}
