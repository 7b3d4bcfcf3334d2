// The skills of `ingest` check their parameters without zod, which takes longer to load than a run with nothing to do.
import { GristmillError } from '../definitions/errors.js';
import type { SkillValues } from '../definitions/skill.js';

export function readStrings<Name extends string>(given: SkillValues, ...names: Name[]): Partial<Record<Name, string>> {
  for (const [name, value] of Object.entries(given)) {
    if (!names.includes(name as Name)) throw new GristmillError('invalid', `there is no parameter "${name}"`);
    if (typeof value !== 'string' && value !== undefined)
      throw new GristmillError('invalid', `"${name}" must be a string`);
  }
  return given as Partial<Record<Name, string>>;
}
