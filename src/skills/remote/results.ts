import { GristmillError } from '../../definitions/errors.js';
import type { SkillResult, SkillValues } from '../../definitions/skill.js';

/** Far deeper values cannot be passed between threads, or stored. */
const MOST_LEVELS = 100;

/** An expected failure as a record's result. Anything else, such as the job's stop, is thrown on. */
export function failureOf(error: unknown, signal: AbortSignal): SkillResult {
  signal.throwIfAborted();
  if (!(error instanceof GristmillError)) throw error;
  return { outputs: {}, error: error.message };
}

/** Keeps the outputs that the definition asks for, and says which are absent unless a warning may explain that. */
export function askedFor(names: readonly string[], given: SkillValues, warnings: string[]): SkillResult {
  const present = names.filter((name) => Object.hasOwn(given, name));
  const deep = present.find((name) => isDeeperThan(MOST_LEVELS, given[name]));
  if (deep)
    return { outputs: {}, warnings, error: `its output "${deep}" is nested more than ${MOST_LEVELS} levels deep` };
  const outputs = Object.fromEntries(present.map((name) => [name, given[name]]));
  if (warnings.length > 0) return { outputs, warnings };
  if (present.length === names.length) return { outputs };
  const others = Object.keys(given).slice(0, 10).join(', ') || 'nothing';
  const absent = names.filter((name) => !present.includes(name));
  return { outputs, warnings: absent.map((name) => `its result has no "${name}" (it has ${others})`) };
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(levels - 1, member));
}
