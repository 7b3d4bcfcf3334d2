import { z } from 'zod';
import { digestOf } from '../../../definitions/digest.js';
import { once } from '../../../definitions/once.js';
import { flag, optionalText } from '../../../definitions/schemas/values.js';
import { incidental, type SkillValues } from '../../../definitions/skill.js';
import type { Skill } from '../../services.js';
import { defaultLanguageCode, TEXT_INPUTS, textRunner } from '../common.js';
import { type Entity, editDistance, entityListSchema, isWebAddress, readEntityList } from './list.js';
import { EntityMatcher, type Match } from './matcher.js';

const schema = z
  .strictObject({
    defaultLanguageCode,
    entitiesDefinitionUri: optionalText,
    inlineEntitiesDefinition: entityListSchema.default([]),
    globalDefaultCaseSensitive: flag.default(false),
    globalDefaultAccentSensitive: flag.default(false),
    globalDefaultFuzzyEditDistance: editDistance.default(0),
  })
  .refine(
    (given) => given.inlineEntitiesDefinition.length > 0 || given.entitiesDefinitionUri,
    'needs inlineEntitiesDefinition or entitiesDefinitionUri',
  );

type Parameters = z.infer<typeof schema>;

export const lookupSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  // Words are told apart in one way for all languages.
  inputs: { ...TEXT_INPUTS, languageCode: incidental('string') },
  outputs: {
    entities: [
      {
        name: 'string',
        id: 'string',
        description: 'string',
        type: 'string',
        subtype: 'string',
        matches: [{ text: 'string', offset: 'number', length: 'number', matchDistance: 'number' }],
      },
    ],
  },
  readParameters: (given) => schema.parse(given),
  async verify(parameters, _definition, { baseFolder }) {
    const uri = uriInUse(parameters);
    if (uri && !isWebAddress(uri)) await readEntityList(uri, baseFolder);
  },
  async create(parameters, { baseFolder, signal }) {
    const uri = uriInUse(parameters);
    const entities = uri ? await readEntityList(uri, baseFolder, signal) : parameters.inlineEntitiesDefinition;
    const defaults = {
      caseSensitive: parameters.globalDefaultCaseSensitive,
      accentSensitive: parameters.globalDefaultAccentSensitive,
      fuzzyEditDistance: parameters.globalDefaultFuzzyEditDistance,
    };
    const matcher = once(() => new EntityMatcher(entities, defaults));
    const runner = textRunner(async (text) => ({
      outputs: { entities: (await matcher().find(text)).map(([entity, matches]) => describe(entity, matches, text)) },
    }));
    return { ...runner, identity: [digestOf(entities), defaults] };
  },
};

function uriInUse({ inlineEntitiesDefinition, entitiesDefinitionUri }: Parameters): string | undefined {
  return inlineEntitiesDefinition.length > 0 ? undefined : entitiesDefinitionUri;
}

function describe(entity: Entity, matches: Match[], text: string): SkillValues {
  const { name, id = null, description = null, type = null, subtype = null } = entity;
  return {
    name,
    id,
    description,
    type,
    subtype,
    matches: matches.map(({ start, end, distance }) => ({
      text: text.slice(start, end),
      offset: start,
      length: end - start,
      matchDistance: distance,
    })),
  };
}
