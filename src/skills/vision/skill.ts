import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { IMAGE_SHAPE } from '../../crack/parsing/image-shape.js';
import { choice } from '../../definitions/schemas/values.js';
import { type ModelChoices, required, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import type { SkillDefinition } from '../../definitions/skillset.js';
import { type LabelScore, Tagger } from '../../models/image/tagger.js';
import { TAGGING_MODEL, TAGGING_TASK } from '../../models/image/task.js';
import { languageKey, languageName } from '../../models/translate/languages.js';
import { type ChatModel, chatCompletion, chatStandIn } from '../remote/chat-client.js';
import type { Skill } from '../services.js';
import { asksFor, noOutput } from '../text/common.js';
import { languageCodeSchema } from '../translation/language-code.js';
import { categoriesOf } from './categories.js';
import { type Feature, OUTPUTS } from './outputs.js';

const CAPTIONS_ROLE = 'image-captions';
const LOWEST_CONFIDENCE = 0.1;
const FEATURES = Object.keys(OUTPUTS) as Feature[];
const WITHOUT_A_MODEL: Feature[] = ['adult', 'brands', 'faces', 'objects'];

const schema = z.strictObject({
  defaultLanguageCode: languageCodeSchema.default('en'),
  visualFeatures: z.array(choice(FEATURES)).default([]),
  details: z.array(choice(['celebrities', 'landmarks'])).default([]),
});
type Parameters = z.infer<typeof schema>;

/** What one definition has to compute. */
interface Work {
  /** The outputs that it asks for, if `visualFeatures` has them or is empty. */
  features: Feature[];
  language: string;
  /** Set if anything needs them. */
  taggingModel?: string;
  chat?: ChatModel;
}

export const imageAnalysisSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: { image: required(IMAGE_SHAPE) },
  outputs: OUTPUTS,
  readParameters: (given) => schema.parse(given),

  verify(parameters, definition, choices) {
    workOf(parameters, definition, choices);
  },

  advise(parameters, definition, choices) {
    const features = featuresOf(parameters, definition);
    const unlisted = FEATURES.filter((feature) => asksFor(definition, feature) && !features.includes(feature));
    const lacking = [...WITHOUT_A_MODEL.filter((feature) => features.includes(feature)), ...parameters.details];
    const warnings = [
      ...unlisted.map((feature) => `The output "${feature}" stays empty, since visualFeatures does not list it.`),
      ...lacking.map((name) => `"${name}" stays empty, since no local model gives it.`),
    ];
    const language = languageKey(parameters.defaultLanguageCode);
    if (language !== 'en' && (features.includes('tags') || features.includes('description'))) {
      warnings.push(
        `Tags stay empty, since the model names them in English and not in "${parameters.defaultLanguageCode}".`,
      );
    }
    if (features.includes('description') && !choices.modelFor(CAPTIONS_ROLE)) {
      warnings.push(
        `Captions stay empty, unless --model ${CAPTIONS_ROLE}=URL#MODEL names a chat model that reads pictures.`,
      );
    }
    return warnings;
  },

  create(parameters, services, definition) {
    const { features, language, taggingModel, chat } = workOf(parameters, definition, services);
    const tagger = taggingModel ? new Tagger(taggingModel, services.models, services.signal) : undefined;

    async function analyse(data: unknown): Promise<SkillResult> {
      if (typeof data !== 'string' || data === '') return noOutput('The image has no "data": give a normalized image.');
      const labels = (await tagger?.score(Buffer.from(data, 'base64'))) ?? [];
      const tags = language === 'en' ? tagsOf(labels) : [];
      const categories = categoriesOf(labels);
      const captions = chat ? await captionsOf(data, language, chat, services.signal) : [];
      const warnings: string[] = [];
      if (features.includes('categories') && !categories) {
        warnings.push(`"categories" stays empty, since the labels of ${tagger?.model.name} are not ImageNet's.`);
      }
      if (chat && captions.length === 0) warnings.push('The chat model gave no complete caption.');
      // No `adult`, since even an empty object could be read as a verdict.
      const all: SkillValues = {
        ...{ tags, categories: categories ?? [], brands: [], faces: [], objects: [] },
        description: { tags: tags.map(({ name }) => name), captions },
      };
      return {
        outputs: Object.fromEntries(Object.entries(all).filter(([name]) => features.includes(name as Feature))),
        warnings,
      };
    }

    return {
      identity: [features, language, tagger?.model.identity, chat?.identity],
      keyOf: dataOf,
      outside: chat && 'model',
      batchSize: 1,
      parallelism: chat ? 4 : 2 * availableParallelism(),
      run: async ([record]) => [await analyse(dataOf(record))],
      close: async () => tagger?.close(),
    };
  },
};

function featuresOf({ visualFeatures }: Parameters, definition: SkillDefinition): Feature[] {
  const listed = visualFeatures.length > 0 ? visualFeatures : FEATURES;
  return FEATURES.filter((feature) => listed.includes(feature) && asksFor(definition, feature));
}

function workOf(parameters: Parameters, definition: SkillDefinition, choices: ModelChoices): Work {
  const features = featuresOf(parameters, definition);
  const language = languageKey(parameters.defaultLanguageCode) as string;
  const needsLabels: Feature[] = language === 'en' ? ['tags', 'description', 'categories'] : ['categories'];
  const chat = features.includes('description') ? choices.modelFor(CAPTIONS_ROLE) : undefined;
  return {
    features,
    language,
    taggingModel: needsLabels.some((feature) => features.includes(feature))
      ? (choices.modelFor(TAGGING_TASK.role, TAGGING_MODEL) ?? TAGGING_MODEL)
      : undefined,
    chat: chat ? chatStandIn(chat) : undefined,
  };
}

function dataOf({ image }: SkillValues): unknown {
  return (image as SkillValues).data;
}

/** The likeliest first. Two labels may have one name, such as the bird and the machine called "crane". */
function tagsOf(labels: LabelScore[]): LabelScore[] {
  return labels
    .filter(({ confidence }) => confidence >= LOWEST_CONFIDENCE)
    .sort((a, b) => b.confidence - a.confidence)
    .filter((tag, place, tags) => tags.findIndex(({ name }) => name === tag.name) === place);
}

/** With no confidence, since a chat model gives none. */
async function captionsOf(data: string, language: string, chat: ChatModel, signal: AbortSignal): Promise<object[]> {
  const user = `Describe this picture in one short sentence in ${languageName(language)}. Reply with that sentence alone.`;
  const image = Buffer.from(data, 'base64');
  const { text, isCut } = await chatCompletion(chat, { user, image, settings: { temperature: 0 } }, signal);
  return isCut || text.trim() === '' ? [] : [{ text: text.trim() }];
}
