import type { SkillRegistry } from '../services.js';

export const UTILITY_SKILLS: SkillRegistry = {
  '#Microsoft.Skills.Text.SplitSkill': async () => (await import('./split.js')).splitSkill,
  '#Microsoft.Skills.Text.MergeSkill': async () => (await import('./merge.js')).mergeSkill,
  '#Microsoft.Skills.Util.ShaperSkill': async () => (await import('./shaper.js')).shaperSkill,
  '#Microsoft.Skills.Util.ConditionalSkill': async () => (await import('./conditional.js')).conditionalSkill,
};
