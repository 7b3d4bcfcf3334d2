import type { SkillRegistry } from '../services.js';

export const TRANSLATION_SKILLS: SkillRegistry = {};
