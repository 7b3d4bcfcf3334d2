import type { SkillRegistry } from '../services.js';

export type CustomSkill = never;

export function defineSkill(): CustomSkill {
  throw new Error('not written');
}

export function registryOf(_skills: readonly CustomSkill[]): SkillRegistry {
  return {};
}
