import type { SkillType } from '../definitions/skill.js';
import type { SkillServices } from './services.js';

export const embedSkill: SkillType<SkillServices> = {
  type: '#Gristmill.EmbedSkill',
  version: 1,
  costly: true,
  parameters: ['model'],
  inputs: { text: 'required' },
  outputs: ['embedding'],
  create({ model }, services) {
    const embedder = services.embedder(model as string);
    return {
      model: embedder.model,
      batchSize: embedder.batchSize,
      parallelism: embedder.parallelism,
      async run(records) {
        const texts = records.map(({ text }) => text as string);
        return (await embedder.embed(texts, 'document')).map((embedding) => ({ outputs: { embedding } }));
      },
    };
  },
};
