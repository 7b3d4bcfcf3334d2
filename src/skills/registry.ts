import type { SkillType } from '../definitions/skill.js';
import { chunkSkill } from './chunk/skill.js';
import { embedSkill } from './embed.js';
import { ocrSkill } from './ocr.js';
import type { SkillServices } from './services.js';

export const SKILL_TYPES: readonly SkillType<SkillServices>[] = [ocrSkill, chunkSkill, embedSkill];
