import { z } from 'zod';
import { optional, required } from '../../../definitions/skill.js';
import type { Skill } from '../../services.js';
import { modelVersion, rounded, textRunner } from '../common.js';
import { languageName, primaryLanguage, UNKNOWN } from './codes.js';
import { chineseVariant, detectLanguage } from './detect.js';

const COUNTRY_HINT = /^([a-z]{2}|none|)$/i;
const HINT_RULE = 'must be a two-letter country code, or "none"';

const schema = z.strictObject({
  defaultCountryHint: z.string().regex(COUNTRY_HINT, HINT_RULE).optional(),
  modelVersion,
});

export const languageSkill: Skill<z.infer<typeof schema>> = {
  version: 1,
  costly: false,
  inputs: { text: required('string'), countryHint: optional('string') },
  outputs: { languageCode: 'string', languageName: 'string', score: 'number' },
  readParameters: (given) => schema.parse(given),
  create: ({ defaultCountryHint = '' }) =>
    textRunner((text, { countryHint = defaultCountryHint }) => {
      const hint = countryHint as string;
      const { language = UNKNOWN, score = 0 } = detectLanguage(text, languageOfCountry(hint)) ?? {};
      const languageCode = language === 'zh' ? chineseVariant(text) : language;
      return {
        outputs: { languageCode, languageName: languageName(languageCode), score: rounded(score) },
        warnings: COUNTRY_HINT.test(hint) ? [] : [`countryHint ${HINT_RULE}, so it was not used.`],
      };
    }),
};

function languageOfCountry(country: string): string | undefined {
  return /^[a-z]{2}$/i.test(country)
    ? primaryLanguage(new Intl.Locale(`und-${country}`).maximize().language)
    : undefined;
}
