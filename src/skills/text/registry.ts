import type { SkillRegistry } from '../services.js';

export const TEXT_SKILLS: SkillRegistry = {
  '#Microsoft.Skills.Text.LanguageDetectionSkill': async () => (await import('./language/skill.js')).languageSkill,
  '#Microsoft.Skills.Text.KeyPhraseExtractionSkill': async () =>
    (await import('./key-phrases/skill.js')).keyPhraseSkill,
  '#Microsoft.Skills.Text.CustomEntityLookupSkill': async () => (await import('./entity-lookup/skill.js')).lookupSkill,
  '#Microsoft.Skills.Text.V3.SentimentSkill': async () => (await import('./sentiment.js')).sentimentSkill,
  '#Microsoft.Skills.Text.SentimentSkill': async () => (await import('./sentiment.js')).retiredSentimentSkill,
  '#Microsoft.Skills.Text.V3.EntityRecognitionSkill': async () => (await import('./entities/skill.js')).entitySkill,
  '#Microsoft.Skills.Text.EntityRecognitionSkill': async () => (await import('./entities/skill.js')).retiredEntitySkill,
  '#Microsoft.Skills.Text.PIIDetectionSkill': async () => (await import('./pii/skill.js')).piiSkill,
  '#Microsoft.Skills.Text.V3.EntityLinkingSkill': async () => (await import('./entity-linking.js')).entityLinkingSkill,
};
