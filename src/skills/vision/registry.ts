import type { SkillRegistry } from '../services.js';

export const VISION_SKILLS: SkillRegistry = {
  '#Microsoft.Skills.Vision.ImageAnalysisSkill': async () => (await import('./skill.js')).imageAnalysisSkill,
};
