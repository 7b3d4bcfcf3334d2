import { digestOf } from '../definitions/digest.js';
import { GristmillError, messageOf } from '../definitions/errors.js';
import type { SkillTally } from '../definitions/job.js';
import { ANY_NAME, type InputSpec, type SkillRunner, type SkillType, type SkillValues } from '../definitions/skill.js';
import { parametersOf, type SkillDefinition } from '../definitions/skillset.js';
import { compileInputs, type Reader } from './inputs.js';
import { equalButForCase, type Path, passesThrough } from './path.js';
import { graphOf, type SkillNode } from './skill-graph.js';

/** One skill of a skillset, ready to run. */
export interface Step {
  name: string;
  context: Path;
  readInputs: Reader<SkillValues>;
  inputs: (InputSpec & { name: string; source: string })[];
  outputs: { name: string; target: string }[];
  runner: SkillRunner;
  costly: boolean;
  /** Names all that decides a result besides the input values. */
  signature: string;
  /** Names where the step reads and writes. */
  wiring: string;
  /** The steps whose outputs this one reads. */
  needs: Step[];
}

/** Whether reading `path` may pass through one of the step's outputs. */
export function feeds({ context, outputs }: Step, path: Path): boolean {
  return outputs.some(({ target }) => passesThrough(path, [...context, target], equalButForCase));
}

export function emptyTallies(plan: readonly Step[]): Record<string, SkillTally> {
  return Object.fromEntries(plan.map(({ name }) => [name, { ran: 0, cached: 0, seconds: 0 }]));
}

export interface PlanSettings<Services> {
  types: Record<string, () => Promise<SkillType<Services>>>;
  services: Services;
  /** When each skill was last reset, by name. Results from before a reset are not found again. */
  resets?: Readonly<Record<string, number>>;
  /** Gets each runner as it is made, to close it later. */
  onRunner?(runner: SkillRunner): void;
}

/** Readies skills that have passed `check`, each after those it needs. */
export async function planSkills<Services>(
  skills: readonly SkillDefinition[],
  settings: PlanSettings<Services>,
): Promise<Step[]> {
  const { ordered, problems } = graphOf(skills);
  if (problems.length > 0) throw new GristmillError('invalid', problems[0].message);
  const steps = new Map<SkillNode, Step>();
  for (const node of ordered) {
    const needs = node.needs.map((needed) => steps.get(needed) as Step);
    const step = await stepFor(node, needs, settings).catch((error: unknown) => {
      const code = error instanceof GristmillError ? error.code : 'invalid';
      throw new GristmillError(code, `Skill "${node.skill.name}": ${messageOf(error)}`, { cause: error });
    });
    steps.set(node, step);
  }
  return [...steps.values()];
}

async function stepFor<Services>(
  { skill, context }: SkillNode,
  needs: Step[],
  { types, services, resets, onRunner }: PlanSettings<Services>,
): Promise<Step> {
  const { '@odata.type': typeName, name, inputs, outputs } = skill;
  const type = await types[typeName]();
  const parameters = type.readParameters(parametersOf(skill));
  const runner = await type.create(parameters, services, skill);
  onRunner?.(runner);
  return {
    name,
    context,
    readInputs: compileInputs(inputs, context),
    inputs: inputs.map((input) => ({
      ...type.inputs[Object.hasOwn(type.inputs, input.name) ? input.name : ANY_NAME],
      name: input.name,
      source: 'source' in input ? input.source : input.sourceContext,
    })),
    outputs: outputs.map((output) => ({ name: output.name, target: output.targetName ?? output.name })),
    runner,
    costly: type.costly,
    signature: digestOf([typeName, type.version, runner.identity ?? parameters, resets?.[name] ?? 0]),
    wiring: digestOf([context, inputs, outputs]),
    needs,
  };
}
