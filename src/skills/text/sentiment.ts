import { z } from 'zod';
import { flag } from '../../definitions/schemas/values.js';
import type { Shape } from '../../definitions/shape.js';
import type { SkillValues } from '../../definitions/skill.js';
import { POLARITIES, SENTIMENT_TASK, type SentimentScores, sentimentOf } from '../../models/classify/sentiment.js';
import type { Skill } from '../services.js';
import { sentenceSpans } from '../utility/sentences.js';
import { asksFor, defaultLanguageCode, modelVersion, rounded, TEXT_INPUTS } from './common.js';
import { primaryLanguage } from './language/codes.js';
import { adviseOnLanguage, type DefaultModel, modelRunner, type Reading } from './model-skill.js';
import { graphemePlaces } from './spans.js';

const defaultModel: DefaultModel = {
  task: SENTIMENT_TASK,
  id: 'nlptown/bert-base-multilingual-uncased-sentiment',
  languages: ['en', 'nl', 'de', 'fr', 'it', 'es'],
};

const schema = z.strictObject({ defaultLanguageCode, modelVersion, includeOpinionMining: flag.default(false) });

const VERDICT = {
  sentiment: 'string',
  confidenceScores: { positive: 'number', neutral: 'number', negative: 'number' },
} satisfies Shape;
const SENTENCE: Shape = {
  text: 'string',
  ...VERDICT,
  offset: 'number',
  length: 'number',
  targets: ['object'],
  assessments: ['object'],
};

export const sentimentSkill: Skill<z.infer<typeof schema>> = {
  version: 1,
  costly: true,
  inputs: TEXT_INPUTS,
  outputs: { ...VERDICT, sentences: [SENTENCE] },
  readParameters: (given) => schema.parse(given),
  advise: ({ defaultLanguageCode, includeOpinionMining }, _definition, choices) => [
    ...adviseOnLanguage(defaultModel, defaultLanguageCode, choices),
    ...(includeOpinionMining ? ['No local model mines opinions, so targets and assessments stay empty.'] : []),
  ],
  create({ defaultLanguageCode }, services, definition) {
    const withSentences = asksFor(definition, 'sentences');
    async function analyse(reading: Reading): Promise<SkillValues> {
      const scores = await sentimentOf(reading.model, reading.readable);
      const score = rounded(scores.positive + scores.neutral / 2);
      return { ...verdictOf(scores), score, ...(withSentences && { sentences: await sentencesOf(reading) }) };
    }
    const identity = [defaultLanguageCode, withSentences];
    return modelRunner(
      { defaultModel, defaultLanguageCode, foreignPassagesAre: 'left out', identity, analyse },
      services,
    );
  },
};

/** Microsoft's own samples ask the retired skill for its successor's outputs too. */
export const retiredSentimentSkill: typeof sentimentSkill = {
  ...sentimentSkill,
  outputs: { score: 'number', ...sentimentSkill.outputs },
};

function verdictOf(scores: SentimentScores): SkillValues {
  const { positive, neutral, negative } = scores;
  return {
    sentiment: POLARITIES.reduce((best, polarity) => (scores[polarity] > scores[best] ? polarity : best)),
    confidenceScores: { positive: rounded(positive), neutral: rounded(neutral), negative: rounded(negative) },
  };
}

function sentencesOf({ model, text, language, readable }: Reading): Promise<SkillValues[]> {
  const placeOf = graphemePlaces(text);
  return Promise.all(
    sentenceSpans(readable, primaryLanguage(language)).map(async (span) => ({
      text: text.slice(span.start, span.end),
      ...verdictOf(await sentimentOf(model, readable.slice(span.start, span.end))),
      ...placeOf(span),
      targets: [],
      assessments: [],
    })),
  );
}
