import { GristmillError } from '../../definitions/errors.js';
import type { ModelChoices, SkillValues } from '../../definitions/skill.js';

/** The `--model` target for the first of `names` to have one. They come from a definition that may be unchecked. */
export function standInFor(names: readonly unknown[], choices: ModelChoices): string | undefined {
  return choices.modelFor(...names.filter((name): name is string => typeof name === 'string' && name !== ''));
}

/** For a skill that nothing stands in for. */
export function requireUnlessReplaced(parameters: SkillValues, names: readonly string[], modelFlag: string): void {
  const absent = names.filter((name) => parameters[name] === undefined).map((name) => `"${name}"`);
  if (absent.length === 0) return;
  throw new GristmillError('invalid', `it needs ${absent.join(' and ')}, or another model: --model '${modelFlag}'`);
}
