import type { SkillRegistry } from '../services.js';

export const TEXT_SKILLS: SkillRegistry = {};
