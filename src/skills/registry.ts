import { DOCUMENT_SKILLS } from './documents/registry.js';
import { REMOTE_SKILLS } from './remote/registry.js';
import type { SkillRegistry } from './services.js';
import { TEXT_SKILLS } from './text/registry.js';
import { TRANSLATION_SKILLS } from './translation/registry.js';
import { UTILITY_SKILLS } from './utility/registry.js';
import { VISION_SKILLS } from './vision/registry.js';

export const SKILLS: SkillRegistry = {
  '#Gristmill.OcrSkill': async () => (await import('./ocr.js')).ocrSkill,
  '#Gristmill.ChunkSkill': async () => (await import('./chunk/skill.js')).chunkSkill,
  '#Gristmill.EmbedSkill': async () => (await import('./embed.js')).embedSkill,
  ...UTILITY_SKILLS,
  ...DOCUMENT_SKILLS,
  ...TEXT_SKILLS,
  ...TRANSLATION_SKILLS,
  ...VISION_SKILLS,
  ...REMOTE_SKILLS,
};
