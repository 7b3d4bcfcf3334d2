import iconv from 'iconv-lite';
import { z } from 'zod';
import { optional, required } from '../../../definitions/skill.js';
import type { Skill } from '../../services.js';
import { modelVersion, rounded, textRunner } from '../common.js';
import { languageName, primaryLanguage, UNKNOWN } from './codes.js';
import { detectLanguage } from './detect.js';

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

/** Big5 lacks the simplified characters, and GBK keeps the traditional ones outside its core. */
function chineseVariant(text: string): string {
  let lead = 0;
  for (const character of new Set(text.match(/\p{sc=Han}/gu))) {
    const [first, second] = iconv.encode(character, 'gbk');
    if (first >= 0xb0 && second >= 0xa1) lead++;
    if (iconv.encode(character, 'cp950').length === 2) lead--;
  }
  return lead >= 0 ? 'zh_chs' : 'zh_cht';
}
