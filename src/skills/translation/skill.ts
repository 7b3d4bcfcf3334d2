import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { optional, required, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import { modelPool } from '../../models/local/model-pool.js';
import type { SentenceTask } from '../../models/translate/child.js';
import { knownLanguages, languageKey } from '../../models/translate/languages.js';
import type { Skill } from '../services.js';
import { textRunner } from '../text/common.js';
import { UNKNOWN } from '../text/language/codes.js';
import { chineseVariant, detectLanguage } from '../text/language/detect.js';
import { languageCodeSchema, notALanguage } from './language-code.js';
import { type Leg, mayTranslate, Routes, uncovered } from './routes.js';
import { segmentsOf } from './segments.js';

/** A detection that is less sure than this has failed. */
const LOWEST_SCORE = 0.5;

const schema = z.strictObject({
  defaultToLanguageCode: languageCodeSchema,
  defaultFromLanguageCode: languageCodeSchema.optional(),
  suggestedFrom: languageCodeSchema.default('en'),
});
type Parameters = z.infer<typeof schema>;

const keyOf = (code: string): string => languageKey(code) as string;

export const translationSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: { text: required('string'), toLanguageCode: optional('string'), fromLanguageCode: optional('string') },
  outputs: { translatedText: 'string', translatedToLanguageCode: 'string', translatedFromLanguageCode: 'string' },
  readParameters: (given) => schema.parse(given),

  advise({ defaultFromLanguageCode = 'en', defaultToLanguageCode }, _definition, choices) {
    const [from, to] = [defaultFromLanguageCode, defaultToLanguageCode].map(keyOf);
    return mayTranslate(from, to, choices) ? [] : [uncovered(from, to)];
  },

  create(parameters, services, definition) {
    const routes = new Routes(services);
    const pool = modelPool<SentenceTask, string | null>({
      entry: '#dist/models/translate/child.js',
      role: 'the translation model',
      depth: 2,
    });

    /** Null if a model could not translate it. */
    async function translateSentence(original: string, legs: Leg[]): Promise<string | null> {
      let sentence: string | null = original;
      for (const leg of legs) {
        services.signal.throwIfAborted();
        sentence &&= await pool.run({ ...leg, sentence });
      }
      return sentence;
    }

    async function translateText(text: string, legs: Leg[], warnings: string[]): Promise<string> {
      const segments = segmentsOf(text, legs[0].from);
      const sentences = segments.map(({ start, end }) => text.slice(start, end));
      const distinct = [...new Set(sentences)];
      const translations = new Map(
        await Promise.all(distinct.map(async (one) => [one, await translateSentence(one, legs)] as const)),
      );
      const stuck = segments.filter((_, index) => !translations.get(sentences[index]));
      if (stuck.length > 0) {
        const place = `${stuck.length} in all, the first at offset ${stuck[0].start}`;
        warnings.push(`Sentences that the model could not translate stay as they are: ${place}.`);
      }
      const parts = segments.map(({ start }, index) => {
        const gap = text.slice(segments[index - 1]?.end ?? 0, start);
        // Chinese and Japanese put no space between sentences.
        const space = index > 0 && gap === '' ? ' ' : gap;
        return space + (translations.get(sentences[index]) || sentences[index]);
      });
      return parts.join('') + text.slice(segments.at(-1)?.end ?? 0);
    }

    async function translate(text: string, record: SkillValues): Promise<SkillResult> {
      const warnings: string[] = [];
      const toCode = stated(record.toLanguageCode) ?? parameters.defaultToLanguageCode;
      const fromCode =
        stated(record.fromLanguageCode) ?? parameters.defaultFromLanguageCode ?? detect(text, parameters, warnings);
      const [from, to] = [fromCode, toCode].map(languageKey);
      if (!from) return { outputs: {}, error: `fromLanguageCode: ${notALanguage(fromCode)}` };
      if (!to) return { outputs: {}, error: `toLanguageCode: ${notALanguage(toCode)}` };
      let translatedText = text;
      if (from !== to) {
        const { legs, warnings: aboutModels } = await routes.between(from, to);
        warnings.push(...aboutModels);
        if (legs.length === 0) return { outputs: {}, warnings };
        translatedText = await translateText(text, legs, warnings);
      }
      return {
        outputs: { translatedText, translatedToLanguageCode: toCode, translatedFromLanguageCode: fromCode },
        warnings,
      };
    }

    const targetVaries = definition.inputs.some(({ name }) => name === 'toLanguageCode');
    const targets = targetVaries ? knownLanguages() : [keyOf(parameters.defaultToLanguageCode)];
    return {
      ...textRunner(translate, 2 * availableParallelism()),
      identity: [parameters, routes.identity(knownLanguages(), targets)],
      close: () => pool.close(),
    };
  },
};

/** An empty cell says nothing, and nor does a language detection that failed. */
function stated(input: unknown): string | undefined {
  const code = (input as string | undefined)?.trim();
  return code && code !== UNKNOWN ? code : undefined;
}

function detect(text: string, { suggestedFrom }: Parameters, warnings: string[]): string {
  const { language, score = 0 } = detectLanguage(text, suggestedFrom) ?? {};
  if (language && score >= LOWEST_SCORE) {
    if (language !== 'zh') return keyOf(language);
    return keyOf(chineseVariant(text)) === 'zh' ? 'zh-Hans' : 'zh-Hant';
  }
  if (language !== suggestedFrom && /\p{L}/u.test(text)) {
    warnings.push(`The language is not clear, so the text was taken to be in "${suggestedFrom}".`);
  }
  return suggestedFrom;
}
