import { z } from 'zod';
import type { InputDefinition, Shaping, SkillsetDefinition } from '../skillset.js';
import { type Read, readDefinition } from './read.js';
import {
  COMMON_PROPERTIES,
  choice,
  flag,
  identity,
  ignored,
  list,
  optionalText,
  resourceName,
  text,
  unlessEmpty,
} from './values.js';

const MAX_SKILLS = 200;
const MAX_OUTPUTS = 200;
const MAX_PROJECTIONS = 50;
const MAX_INPUTS = 5000;

const SHAPING = {
  source: optionalText,
  sourceContext: optionalText,
  inputs: z.lazy((): z.ZodType<InputDefinition[]> => list(input)).optional(),
};

/** Leaves one of the two forms of a shaping, where exports write both. */
function oneForm<Given extends z.output<z.ZodObject<typeof SHAPING>>>(
  { source, sourceContext, inputs = [], ...rest }: Given,
  context: z.RefinementCtx,
): Omit<Given, keyof typeof SHAPING> & Shaping {
  if (source !== undefined && inputs.length === 0) return { ...rest, source };
  if (source === undefined && sourceContext !== undefined && inputs.length > 0)
    return { ...rest, sourceContext, inputs };
  const message = `needs either "source", or "sourceContext" with "inputs"${source ? ', and not both' : ''}`;
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
}

const input: z.ZodType<InputDefinition> = z.strictObject({ name: text, ...SHAPING }).transform(oneForm);

/** Its other properties are its parameters, which its type reads. */
const skill = z.looseObject({
  '@odata.type': text,
  name: optionalText,
  description: optionalText,
  context: optionalText,
  inputs: list(input),
  outputs: list(z.strictObject({ name: text, targetName: optionalText }), MAX_OUTPUTS),
});

const indexProjections = z.strictObject({
  selectors: list(
    z.strictObject({ targetIndexName: text, sourceContext: text, parentKeyFieldName: text, mappings: list(input) }),
  ),
  parameters: z
    .strictObject({
      projectionMode: choice(['skipIndexingParentDocuments', 'includeIndexingParentDocuments']).optional(),
    })
    .optional(),
});

const PROJECTION = { generatedKeyName: optionalText, referenceKeyName: optionalText, ...SHAPING };

const tableName = z
  .string()
  .regex(/^[a-z][a-z0-9]{2,62}$/i, 'must be 3 to 63 letters and digits, starting with a letter');
const storageContainer = z
  .string()
  .regex(/^(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*$/i, 'must be 3 to 63 letters and digits, with single dashes between them')
  .toLowerCase();

const blobs = list(z.strictObject({ storageContainer, ...PROJECTION }).transform(oneForm), MAX_PROJECTIONS).default([]);
const tables = list(z.strictObject({ tableName, ...PROJECTION }).transform(oneForm), MAX_PROJECTIONS).default([]);

const knowledgeStore = z.strictObject({
  storageConnectionString: optionalText,
  identity,
  parameters: z.strictObject({ synthesizeGeneratedKeyName: flag.optional() }).optional(),
  projections: list(z.strictObject({ tables, objects: blobs, files: blobs })).default([]),
});

function countOf(inputs: readonly InputDefinition[]): number {
  return inputs.reduce((count, one) => count + 1 + ('inputs' in one ? countOf(one.inputs ?? []) : 0), 0);
}

const skillset = z.strictObject({
  ...COMMON_PROPERTIES,
  name: resourceName,
  skills: list(skill, MAX_SKILLS).refine(
    (skills) => countOf(skills.flatMap(({ inputs }) => inputs)) <= MAX_INPUTS,
    `must have at most ${MAX_INPUTS} inputs among them`,
  ),
  cognitiveServices: ignored,
  indexProjections: unlessEmpty(indexProjections),
  knowledgeStore: unlessEmpty(knowledgeStore),
});

export function readSkillset(given: unknown): Read<SkillsetDefinition> {
  return readDefinition(skillset, given, (parsed) => ({
    name: parsed.name,
    skills: parsed.skills.map((one, at) => ({ ...one, name: one.name ?? `#${at + 1}` })),
    indexProjections: parsed.indexProjections,
    knowledgeStore: parsed.knowledgeStore,
  }));
}
