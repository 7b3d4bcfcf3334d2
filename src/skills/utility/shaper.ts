import { z } from 'zod';
import { ANY_NAME, optional } from '../../definitions/skill.js';
import { withNulls } from '../../enrich/inputs.js';
import type { Skill } from '../services.js';

export const shaperSkill: Skill = {
  version: 1,
  costly: false,
  inputs: { [ANY_NAME]: optional('any') },
  outputs: { output: 'object' },
  readParameters: (given) => z.strictObject({}).parse(given),
  create: () => ({ apply: (inputs) => ({ outputs: { output: withNulls({ ...inputs }) } }) }),
};
