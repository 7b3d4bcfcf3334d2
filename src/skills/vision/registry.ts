import type { SkillRegistry } from '../services.js';

export const VISION_SKILLS: SkillRegistry = {};
