import type { SkillRegistry } from '../services.js';

export const DOCUMENT_SKILLS: SkillRegistry = {
  '#Microsoft.Skills.Vision.OcrSkill': async () => (await import('./ocr.js')).ocrSkill,
  '#Microsoft.Skills.Util.DocumentExtractionSkill': async () => (await import('./extraction.js')).extractionSkill,
  '#Microsoft.Skills.Util.DocumentIntelligenceLayoutSkill': async () => (await import('./layout.js')).layoutSkill,
};
