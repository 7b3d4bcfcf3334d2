import type { SkillRegistry } from '../services.js';

export const REMOTE_SKILLS: SkillRegistry = {};
