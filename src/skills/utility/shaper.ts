import { z } from 'zod';
import { ANY_NAME, optional, type SkillValues } from '../../definitions/skill.js';
import type { Skill } from '../services.js';

export const shaperSkill: Skill = {
  version: 1,
  costly: false,
  inputs: { [ANY_NAME]: optional('any') },
  outputs: { output: 'object' },
  readParameters: (given) => z.strictObject({}).parse(given),
  create: () => ({ apply: (inputs) => ({ outputs: { output: withNulls(inputs) } }) }),
};

/** So that the output has the same members in every document. */
function withNulls(inputs: SkillValues): SkillValues {
  const output = { ...inputs };
  for (const name in output) output[name] ??= null;
  return output;
}
