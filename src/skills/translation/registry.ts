import type { SkillRegistry } from '../services.js';

export const TRANSLATION_SKILLS: SkillRegistry = {
  '#Microsoft.Skills.Text.TranslationSkill': async () => (await import('./skill.js')).translationSkill,
};
