import type { Shape } from '../../definitions/shape.js';

const named = { name: 'string', confidence: 'number' } as const;
const rectangle = { x: 'number', y: 'number', w: 'number', h: 'number' } as const;
const corners = [{ x: 'number', y: 'number' }] as const;

/** All that Azure gives, so that definitions which read any of it stay valid. Each is also a visual feature. */
export const OUTPUTS = {
  adult: {
    isAdultContent: 'boolean',
    isGoryContent: 'boolean',
    isRacyContent: 'boolean',
    adultScore: 'number',
    goreScore: 'number',
    racyScore: 'number',
  },
  brands: [{ ...named, rectangle }],
  categories: [
    {
      name: 'string',
      score: 'number',
      detail: { celebrities: [{ ...named, faceBoundingBox: corners }], landmarks: [named] },
    },
  ],
  description: { tags: ['string'], captions: [{ text: 'string', confidence: 'number' }] },
  faces: [{ age: 'number', gender: 'string', faceBoundingBox: 'any' }],
  objects: [{ object: 'string', confidence: 'number', rectangle, parent: { object: 'string', confidence: 'number' } }],
  tags: [{ ...named, hint: 'string' }],
} as const satisfies Record<string, Shape>;

export type Feature = keyof typeof OUTPUTS;
