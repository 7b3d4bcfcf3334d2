import type { SkillRegistry } from '../services.js';

export const UTILITY_SKILLS: SkillRegistry = {};
