import { z } from 'zod';
import { choice, integer } from '../../definitions/schemas/values.js';
import { type InstantRunner, optional, required, type SkillValues } from '../../definitions/skill.js';
import type { Span } from '../chunk/packer.js';
import type { Skill } from '../services.js';
import { primaryLanguage } from '../text/language/codes.js';
import { type Ruler, splitPages } from './pages.js';
import { sentenceSpans } from './sentences.js';
import { ENCODER_NAMES, tokenRuler } from './token-ruler.js';

const LANGUAGES = new Set(
  'am bs cs da de en es et fi fr he hi hr hu id is it ja ko lv nl no pl pt ru sk sl sr sv tr ur zh'.split(' '),
);
const LEAST_PAGE_LENGTH = { characters: 300, azureOpenAITokens: 20 };
const MOST_PAGE_LENGTH = 50_000;

const PARAMETERS = z
  .strictObject({
    textSplitMode: choice(['pages', 'sentences']).default('pages'),
    defaultLanguageCode: z
      .string()
      .refine((code) => LANGUAGES.has(primaryLanguage(code)), `must be one of ${[...LANGUAGES].join(', ')}`)
      .default('en'),
    maximumPageLength: integer(0).default(5000),
    pageOverlapLength: integer(0).default(0),
    maximumPagesToTake: integer(0).default(0),
    unit: choice(['characters', 'azureOpenAITokens']).default('characters'),
    azureOpenAITokenizerParameters: z
      .strictObject({
        encoderModelName: choice(ENCODER_NAMES).default('cl100k_base'),
        allowedSpecialTokens: z.array(z.string().min(1)).default([]),
      })
      .prefault({}),
  })
  .superRefine(({ textSplitMode, unit, maximumPageLength, pageOverlapLength }, context) => {
    const refuse = (name: string, message: string): void => context.addIssue({ code: 'custom', path: [name], message });
    if (textSplitMode !== 'pages') return;
    if (maximumPageLength < LEAST_PAGE_LENGTH[unit] || maximumPageLength > MOST_PAGE_LENGTH) {
      refuse('maximumPageLength', `must be from ${LEAST_PAGE_LENGTH[unit]} to ${MOST_PAGE_LENGTH}`);
    } else if (pageOverlapLength * 2 >= maximumPageLength) {
      refuse('pageOverlapLength', `must be less than half of maximumPageLength, which is ${maximumPageLength}`);
    }
  });
type Parameters = z.infer<typeof PARAMETERS>;

const MEASURES = { utf8: 'number', utf16: 'number', codePoint: 'number' } as const;
type Measures = Record<keyof typeof MEASURES, number>;

/** Each output, from the text and its pieces. */
const OUTPUTS: Record<string, (text: string, spans: readonly Span[]) => unknown[]> = {
  textItems: (text, spans) => spans.map(({ start, end }) => text.slice(start, end)),
  offsets: offsetsOf,
  lengths: (text, spans) => spans.map(({ start, end }) => measure(text.slice(start, end))),
  ordinalPositions: (_text, spans) => spans.map((_span, index) => index + 1),
};

export const splitSkill: Skill<Parameters> = {
  version: 1,
  costly: false,
  inputs: { text: required('string'), languageCode: optional('string') },
  outputs: { textItems: ['string'], offsets: [MEASURES], lengths: [MEASURES], ordinalPositions: ['number'] },
  readParameters: (given) => PARAMETERS.parse(given),
  advise({ textSplitMode, pageOverlapLength, maximumPagesToTake }) {
    const idle = Object.entries({ pageOverlapLength, maximumPagesToTake }).filter(([, value]) => value > 0);
    return textSplitMode === 'pages' ? [] : idle.map(([name]) => `${name} applies only when textSplitMode is "pages"`);
  },
  async create(parameters, _services, { outputs }) {
    const { textSplitMode, unit, azureOpenAITokenizerParameters: tokenizer } = parameters;
    const countsTokens = textSplitMode === 'pages' && unit === 'azureOpenAITokens';
    const ruler = countsTokens
      ? await tokenRuler(tokenizer.encoderModelName, tokenizer.allowedSpecialTokens)
      : undefined;
    return runnerFor(parameters, [...new Set(outputs.map(({ name }) => name))], ruler);
  },
};

function runnerFor(parameters: Parameters, wanted: readonly string[], ruler: Ruler | undefined): InstantRunner {
  const { textSplitMode, maximumPageLength: maximumLength, pageOverlapLength: overlapLength } = parameters;
  const maximumPages = parameters.maximumPagesToTake || undefined;
  const defaultLanguage = primaryLanguage(parameters.defaultLanguageCode);

  function split(text: string, language: string): Span[] {
    if (textSplitMode === 'sentences') return sentenceSpans(text, language);
    return splitPages(text, { maximumLength, overlapLength, maximumPages, language, ruler });
  }

  return {
    identity: [parameters, wanted],
    apply(inputs) {
      const { text, languageCode } = inputs as { text: string; languageCode?: string };
      const language = (languageCode && primaryLanguage(languageCode)) || defaultLanguage;
      const isSupported = LANGUAGES.has(language);
      const spans = isSupported ? split(text, language) : [{ start: 0, end: text.length }];
      const outputs: SkillValues = {};
      for (const name of wanted) outputs[name] = OUTPUTS[name](text, spans);
      if (isSupported) return { outputs };
      return { outputs, warnings: [`the language "${languageCode}" is not supported, so the text was not split`] };
    },
  };
}

function measure(text: string): Measures {
  const pairs = text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0;
  return { utf8: Buffer.byteLength(text), utf16: text.length, codePoint: text.length - pairs };
}

function offsetsOf(text: string, spans: readonly Span[]): Measures[] {
  let offset: Measures = { utf8: 0, utf16: 0, codePoint: 0 };
  return spans.map(({ start }) => {
    const { utf8, codePoint } = measure(text.slice(offset.utf16, start));
    offset = { utf8: offset.utf8 + utf8, utf16: start, codePoint: offset.codePoint + codePoint };
    return offset;
  });
}
