// What can be said of a skillset by itself.
import { readWith } from '../definitions/schemas/read.js';
import {
  errorAt,
  isError,
  type Remark,
  repeatsAmong,
  suggestionFor,
  warningAt,
  within,
} from '../definitions/schemas/remarks.js';
import { ANY_NAME, type ModelChoices } from '../definitions/skill.js';
import { parametersOf, type SkillDefinition, type SkillsetDefinition } from '../definitions/skillset.js';
import { graphOf } from '../enrich/skill-graph.js';
import type { Skill, SkillRegistry } from '../skills/services.js';
import { projectionsOf } from '../sync/knowledge/layout.js';
import { attempt, refusalAt } from './attempt.js';
import { eachProjection, withParsablePaths } from './shapings.js';

export interface SkillSurroundings extends ModelChoices {
  /** Every skill type that definitions may use. */
  skills: SkillRegistry;
  /** The folder that relative paths in definitions start from. */
  baseFolder: string;
}

/** Azure's skills that have no counterpart here. */
const CLOUD_ONLY = /\.(EntityLinking|Vectorize|Aml|ContentUnderstanding)Skill$/;

export async function typeNamed(
  name: unknown,
  { skills }: Pick<SkillSurroundings, 'skills'>,
): Promise<Skill | undefined> {
  return typeof name === 'string' && Object.hasOwn(skills, name) ? skills[name]() : undefined;
}

export async function checkSkillset(skillset: SkillsetDefinition, surroundings: SkillSurroundings): Promise<Remark[]> {
  const remarks: Remark[] = [];
  const { skills, knowledgeStore } = withParsablePaths(skillset, remarks);
  if (knowledgeStore) remarks.push(...attempt(['knowledgeStore'], () => projectionsOf(knowledgeStore)));
  for (const [at, skill] of skillset.skills.entries()) {
    remarks.push(...within(['skills', at], await checkSkill(skill, surroundings)));
  }
  const clashes = graphOf(skills).problems.map(({ place, message }) => errorAt(place, message));
  return [...remarks, ...clashes, ...sharedDestinations(skillset)];
}

async function checkSkill(skill: SkillDefinition, surroundings: SkillSurroundings): Promise<Remark[]> {
  const typeName = skill['@odata.type'];
  const type = await typeNamed(typeName, surroundings);
  if (!type) {
    const message = CLOUD_ONLY.test(typeName)
      ? `the skill type ${typeName} is not supported`
      : `there is no skill type "${typeName}"${suggestionFor(typeName, Object.keys(surroundings.skills))}`;
    return [errorAt(['@odata.type'], message)];
  }
  const remarks = [...wiringFaults(skill, type), ...(await parameterRemarks(skill, type, surroundings))];
  return remarks.map((remark) => ({ ...remark, message: `skill "${skill.name}": ${remark.message}` }));
}

function* wiringFaults(skill: SkillDefinition, type: Skill): Iterable<Remark> {
  for (const side of ['inputs', 'outputs'] as const) {
    const known = Object.keys(type[side]);
    if (known.includes(ANY_NAME)) continue;
    for (const [at, { name }] of skill[side].entries()) {
      if (known.includes(name)) continue;
      yield errorAt([side, at, 'name'], `there is no ${side.slice(0, -1)} "${name}"${suggestionFor(name, known)}`);
    }
  }
  for (const [name, { presence }] of Object.entries(type.inputs)) {
    if (presence === 'required' && name !== ANY_NAME && !skill.inputs.some((input) => input.name === name)) {
      yield errorAt(['inputs'], `the input "${name}" is missing`);
    }
  }
  for (const [at, { targetName }] of skill.outputs.entries()) {
    if (!/^\/|^\*$/.test(targetName ?? '')) continue;
    yield errorAt(
      ['outputs', at, 'targetName'],
      '"targetName" is one name, not a path: the context says where it goes',
    );
  }
}

async function parameterRemarks(
  skill: SkillDefinition,
  type: Skill,
  surroundings: SkillSurroundings,
): Promise<Remark[]> {
  try {
    const read = (given: unknown): { parameters: unknown } => ({ parameters: type.readParameters(Object(given)) });
    const { value, remarks } = readWith(read, parametersOf(skill), 'parameter');
    if (!value || remarks.some(isError)) return remarks;
    await type.verify?.(value.parameters, skill, surroundings);
    return (type.advise?.(value.parameters, skill, surroundings) ?? []).map((advice) => warningAt([], advice));
  } catch (error) {
    return refusalAt([], error);
  }
}

function sharedDestinations(skillset: SkillsetDefinition): Remark[] {
  const destinations = [...eachProjection(skillset)].map(([one, place]) =>
    'tableName' in one
      ? { name: `table "${one.tableName}"`, place: [...place, 'tableName'] }
      : { name: `container "${one.storageContainer}"`, place: [...place, 'storageContainer'] },
  );
  return repeatsAmong(destinations.map(({ name }) => name.toLowerCase()))
    .map((at) => destinations[at])
    .map(({ name, place }) => errorAt(place, `another projection also writes the ${name}: each needs its own`));
}
