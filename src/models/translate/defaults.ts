import { pairOf } from './languages.js';

const INTO_ENGLISH = 'ar cs da de es et fi fr hi hu id it ja ko nl pl ru sv th tr uk vi zh';
const FROM_ENGLISH = 'ar cs da de es fi fr hi hu id it nl ro ru sv uk vi zh';

/** Pairs that share a model with others. */
const SHARED: Record<string, string> = {
  'ca-en': 'ROMANCE-en',
  'pt-en': 'ROMANCE-en',
  'ro-en': 'ROMANCE-en',
  'en-pt': 'en-ROMANCE',
  'zh-Hant-en': 'zh-en',
  'en-zh-Hant': 'en-zh',
};

const OWN = [
  ...INTO_ENGLISH.split(' ').map((from) => pairOf(from, 'en')),
  ...FROM_ENGLISH.split(' ').map((to) => pairOf('en', to)),
];

/** The hub id for each pair of languages. See docs/translation-and-images.md for the choice. */
export const TRANSLATION_MODELS: ReadonlyMap<string, string> = new Map(
  [...OWN, ...Object.keys(SHARED)].map((pair) => [pair, `Xenova/opus-mt-${SHARED[pair] ?? pair}`]),
);

/** Takes the place of a default that the hub refuses, as a mirror with a list of allowed models does. */
export const RESERVE_MODEL = 'google/flan-t5-base';

/** A model for many tasks does not say what it translates. The docs give the measurements behind these. */
export const MEASURED_PAIRS: Record<string, string[]> = {
  'flan-t5-base': ['de-en', 'es-en', 'fr-en', 'ro-en'],
};
