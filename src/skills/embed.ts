import type { Embedder } from '../definitions/model.js';
import { type BatchRunner, required } from '../definitions/skill.js';
import { ENGLISH_MODEL } from '../models/defaults.js';
import { readStrings } from './own-parameters.js';
import type { Skill } from './services.js';

export const embedSkill: Skill<{ model?: string }> = {
  version: 1,
  costly: true,
  inputs: { text: required('string') },
  outputs: { embedding: 'vector' },
  readParameters: (given) => readStrings(given, 'model'),
  async create({ model = ENGLISH_MODEL }, services) {
    return embeddingRunner(await services.embedder(services.modelFor(model) ?? model));
  },
};

/** From the input `text` to the output `embedding`. */
export function embeddingRunner(embedder: Embedder): BatchRunner {
  const { model, batchSize, parallelism } = embedder;
  return {
    identity: model.identity,
    vectors: { space: model.identity, model },
    batchSize,
    parallelism,
    async run(records) {
      const texts = records.map(({ text }) => text as string);
      return (await embedder.embed(texts, 'document')).map((embedding) => ({ outputs: { embedding } }));
    },
  };
}
