import { digestOf } from '../definitions/digest.js';
import { GristmillError } from '../definitions/errors.js';
import type { SkillRunner, SkillType } from '../definitions/skill.js';
import type { SkillDefinition } from '../definitions/skillset.js';
import { compileInputs, type InputReader, pathsRead } from './inputs.js';
import { type Path, parsePath, passesThrough } from './path.js';

/** One skill of a skillset, checked and ready to run. */
export interface Step {
  name: string;
  context: Path;
  readInputs: InputReader;
  requiredInputs: string[];
  outputs: { name: string; target: string }[];
  runner: SkillRunner;
  costly: boolean;
  /** Names all that decides a result besides the input values: skill, version, parameters and model. */
  signature: string;
  /** Names where the step reads and writes. */
  wiring: string;
  /** The steps whose outputs this one reads. */
  needs: Step[];
}

interface Draft {
  step: Step;
  reads: Path[];
  writes: Path[];
}

/** Checks the skills and orders them so that each comes after those it needs. */
export function planSkills<Services>(
  skills: readonly SkillDefinition[],
  types: readonly SkillType<Services>[],
  services: Services,
): Step[] {
  const drafts = skills.map((skill) => draft(skill, types, services));
  for (const { step, reads, writes } of drafts) {
    for (const other of drafts) {
      if (other.step === step) continue;
      if (other.step.name === step.name) refuse(step.name, 'another skill has the same name');
      const clash = writes.find((path) => other.writes.some((written) => written.join('/') === path.join('/')));
      if (clash) refuse(step.name, `skill "${other.step.name}" also writes /document/${clash.join('/')}`);
      if (reads.some((path) => other.writes.some((written) => passesThrough(path, written))))
        step.needs.push(other.step);
    }
  }
  const ordered = new Set<Step>();
  const visit = (step: Step, trail: Step[]): void => {
    if (ordered.has(step)) return;
    if (trail.includes(step))
      refuse(step.name, `it needs its own output: ${[...trail, step].map(({ name }) => name).join(' → ')}`);
    for (const needed of step.needs) visit(needed, [...trail, step]);
    ordered.add(step);
  };
  for (const { step } of drafts) visit(step, []);
  return [...ordered];
}

function draft<Services>(skill: SkillDefinition, types: readonly SkillType<Services>[], services: Services): Draft {
  const { '@odata.type': typeName, name, context: contextText = '/document', inputs, outputs, ...parameters } = skill;
  const type = types.find((known) => known.type === typeName) ?? refuse(name, `the type ${typeName} is not supported`);
  const refuseUnknown = (kind: string, given: readonly string[], known: readonly string[]): void => {
    const unknown = given.find((one) => !known.includes(one));
    if (unknown !== undefined) refuse(name, `${typeName} has no ${kind} "${unknown}"`);
  };
  const namesOf = (list: readonly { name: string }[]): string[] => list.map((one) => one.name);
  refuseUnknown('parameter', Object.keys(parameters), type.parameters);
  refuseUnknown('input', namesOf(inputs), Object.keys(type.inputs));
  refuseUnknown('output', namesOf(outputs), type.outputs);
  const requiredInputs = Object.keys(type.inputs).filter((input) => type.inputs[input] === 'required');
  const missing = requiredInputs.find((input) => !namesOf(inputs).includes(input));
  if (missing) refuse(name, `the input "${missing}" is required`);

  const context = parsePath(contextText);
  const runner = type.create(parameters, services);
  const step: Step = {
    name,
    context,
    readInputs: compileInputs(inputs, context),
    requiredInputs,
    outputs: outputs.map((output) => ({ name: output.name, target: output.targetName ?? output.name })),
    runner,
    costly: type.costly,
    signature: digestOf([typeName, type.version, { ...parameters, model: runner.model?.identity }]),
    wiring: digestOf([context, inputs, outputs]),
    needs: [],
  };
  return {
    step,
    reads: [context, ...pathsRead(inputs)],
    writes: step.outputs.map(({ target }) => [...context, target]),
  };
}

function refuse(skill: string, problem: string): never {
  throw new GristmillError('invalid', `Skill "${skill}": ${problem}`);
}
