import type { SkillRegistry } from '../services.js';

export const REMOTE_SKILLS: SkillRegistry = {
  '#Microsoft.Skills.Custom.WebApiSkill': async () => (await import('./web-api/skill.js')).webApiSkill,
  '#Microsoft.Skills.Custom.ChatCompletionSkill': async () => (await import('./chat.js')).chatSkill,
  '#Microsoft.Skills.Text.AzureOpenAIEmbeddingSkill': async () => (await import('./embedding.js')).azureEmbeddingSkill,
  '#Gristmill.ModuleSkill': async () => (await import('../local/module-skill.js')).moduleSkill,
};
