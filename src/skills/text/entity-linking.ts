import { z } from 'zod';
import type { Skill } from '../services.js';
import { defaultLanguageCode, minimumPrecision, modelVersion, TEXT_INPUTS } from './common.js';

const schema = z.strictObject({ defaultLanguageCode, minimumPrecision, modelVersion });

/** Links need a knowledge base that only the cloud has. The skill exists so that the rest of a skillset runs. */
export const entityLinkingSkill: Skill = {
  version: 1,
  costly: false,
  inputs: TEXT_INPUTS,
  outputs: {
    entities: [
      {
        name: 'string',
        id: 'string',
        language: 'string',
        url: 'string',
        bingId: 'string',
        dataSource: 'string',
        matches: [{ text: 'string', offset: 'number', length: 'number', confidenceScore: 'number' }],
      },
    ],
  },
  readParameters: (given) => schema.parse(given),
  advise: () => ['No local model links entities to Wikipedia, so "entities" stays empty.'],
  create: () => ({ apply: () => ({ outputs: { entities: [] } }) }),
};
