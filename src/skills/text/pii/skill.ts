import { z } from 'zod';
import { choice } from '../../../definitions/schemas/values.js';
import type { SkillValues } from '../../../definitions/skill.js';
import type { Skill } from '../../services.js';
import {
  asksFor,
  defaultLanguageCode,
  minimumPrecision,
  modelVersion,
  rounded,
  TEXT_INPUTS,
  textRunner,
} from '../common.js';
import type { Finding } from '../entities/finding.js';
import { NAMES_MODEL } from '../entities/model.js';
import { adviseOnLanguage, modelRunner, type Reading } from '../model-skill.js';
import { graphemePlaces, replaceSpans, type Span, withoutOverlaps } from '../spans.js';
import { adviseOnCategories, categoriesFor, categorySchema, NAME_CATEGORIES } from './categories.js';

const schema = z.strictObject({
  defaultLanguageCode,
  minimumPrecision,
  maskingMode: choice(['none', 'replace']).default('none'),
  maskingCharacter: z.string().regex(/^.$/u, 'must be one character').default('*'),
  domain: choice(['none', 'phi'], { '': 'none' }).default('none'),
  piiCategories: z.array(categorySchema).default([]),
  modelVersion,
});

type Parameters = z.infer<typeof schema>;

export const piiSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: TEXT_INPUTS,
  outputs: {
    piiEntities: [
      { text: 'string', type: 'string', subtype: 'string', score: 'number', offset: 'number', length: 'number' },
    ],
    maskedText: 'string',
  },
  readParameters: (given) => schema.parse(given),
  advise: (parameters, definition, choices) => [
    ...(needsModel(parameters) ? adviseOnLanguage(NAMES_MODEL, parameters.defaultLanguageCode, choices) : []),
    ...adviseOnCategories(parameters.piiCategories),
    ...(parameters.maskingMode === 'none' && asksFor(definition, 'maskedText')
      ? ['"maskedText" stays empty unless maskingMode is "replace".']
      : []),
  ],
  create(parameters, services) {
    const { defaultLanguageCode } = parameters;
    if (!needsModel(parameters)) {
      return textRunner(async (text, { languageCode }) => ({
        outputs: await detect(parameters, text, (languageCode as string | undefined) || defaultLanguageCode),
      }));
    }
    async function analyse({ model, text, language, readable, foreign }: Reading): Promise<SkillValues> {
      const { findAllNames } = await import('./find.js');
      return detect(parameters, text, language, await findAllNames(model, readable), foreign);
    }
    return modelRunner(
      {
        defaultModel: NAMES_MODEL,
        defaultLanguageCode,
        distrustsLanguageCode: true,
        foreignPassagesAre: parameters.maskingMode === 'replace' ? 'masked whole' : 'not searched for names',
        identity: parameters,
        analyse,
      },
      services,
    );
  },
};

function needsModel({ piiCategories, domain }: Parameters): boolean {
  return categoriesFor(piiCategories, domain).some((category) => NAME_CATEGORIES.includes(category));
}

/** `unread` is what the model could not read, and so may hold names. */
async function detect(
  { piiCategories, domain, minimumPrecision, maskingMode, maskingCharacter }: Parameters,
  text: string,
  language: string,
  names: Finding[] = [],
  unread: Span[] = [],
): Promise<SkillValues> {
  const { findPersonalData } = await import('./find.js');
  const categories = categoriesFor(piiCategories, domain);
  const found = (await findPersonalData(text, language, names)).filter(
    ({ category, score }) => categories.includes(category) && rounded(score) >= minimumPrecision,
  );
  const placeOf = graphemePlaces(text);
  const piiEntities = withoutOverlaps(found).map((finding) => ({
    text: text.slice(finding.start, finding.end),
    type: finding.category,
    subtype: finding.subcategory ?? '',
    score: rounded(finding.score),
    ...placeOf(finding),
  }));
  if (maskingMode === 'none') return { piiEntities };
  // Also the findings that lost to one they overlap, since they may reach beyond it.
  const maskedText = replaceSpans(text, [...found, ...unread], (span) => maskingCharacter.repeat(placeOf(span).length));
  return { piiEntities, maskedText };
}
