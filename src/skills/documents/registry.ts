import type { SkillRegistry } from '../services.js';

export const DOCUMENT_SKILLS: SkillRegistry = {};
