import { z } from 'zod';
import { incidental, required } from '../../definitions/skill.js';
import type { Skill } from '../services.js';

export const conditionalSkill: Skill = {
  version: 1,
  costly: false,
  inputs: { condition: required('boolean'), whenTrue: incidental('any'), whenFalse: incidental('any') },
  outputs: { output: 'any' },
  readParameters: (given) => z.strictObject({}).parse(given),
  create: () => ({
    apply: ({ condition, whenTrue, whenFalse }) => ({
      outputs: { output: (condition ? whenTrue : whenFalse) ?? null },
    }),
  }),
};
