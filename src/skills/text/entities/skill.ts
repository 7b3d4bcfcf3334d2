import { z } from 'zod';
import { choice, flag } from '../../../definitions/schemas/values.js';
import type { Shape } from '../../../definitions/shape.js';
import type { BatchRunner, ModelChoices, SkillValues } from '../../../definitions/skill.js';
import type { SkillDefinition } from '../../../definitions/skillset.js';
import { categoryOf, findNames } from '../../../models/classify/names.js';
import type { Skill, SkillServices } from '../../services.js';
import {
  asksFor,
  defaultLanguageCode,
  minimumPrecision,
  modelVersion,
  rounded,
  TEXT_INPUTS,
  textRunner,
} from '../common.js';
import { adviseOnLanguage, chosenModel, modelRunner } from '../model-skill.js';
import { graphemePlaces, withoutOverlaps } from '../spans.js';
import { type Finding, findAll } from './finding.js';
import { NAMES_MODEL } from './model.js';

/** Each category, and the output that lists it. */
const LISTS = {
  Person: 'persons',
  Location: 'locations',
  Organization: 'organizations',
  Quantity: 'quantities',
  DateTime: 'dateTimes',
  URL: 'urls',
  Email: 'emails',
  PersonType: 'personTypes',
  Event: 'events',
  Product: 'products',
  Skill: 'skills',
  Address: 'addresses',
  PhoneNumber: 'phoneNumbers',
  IPAddress: 'ipAddresses',
};
type Category = keyof typeof LISTS;

const CATEGORIES = Object.keys(LISTS) as Category[];
const RETIRED_CATEGORIES = CATEGORIES.slice(0, CATEGORIES.indexOf('PersonType'));
const FROM_THE_MODEL: Category[] = ['Person', 'Location', 'Organization', 'Event', 'Product'];
const NOT_IN_THE_DEFAULT_MODEL: Category[] = ['Event', 'Product'];
const NEVER_FOUND: Category[] = ['PersonType', 'Skill'];

function schemaFor(categories: Category[]) {
  const listed = z.array(choice(categories)).default([]);
  return z.strictObject({ categories: listed, defaultLanguageCode, minimumPrecision, modelVersion });
}

const schema = schemaFor(CATEGORIES);
const retiredSchema = schemaFor(RETIRED_CATEGORIES).extend({ includeTypelessEntities: flag.default(false) });
type Parameters = z.infer<typeof schema>;

type NamedEntity = {
  text: string;
  category: string;
  subcategory: string | null;
  offset: number;
  length: number;
  confidenceScore: number;
};

export const entitySkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: TEXT_INPUTS,
  outputs: {
    ...listShapes(CATEGORIES),
    namedEntities: [
      {
        text: 'string',
        category: 'string',
        subcategory: 'string',
        offset: 'number',
        length: 'number',
        confidenceScore: 'number',
      },
    ],
  },
  readParameters: (given) => schema.parse(given),
  advise,
  create: (parameters, services, definition) =>
    entityRunner(CATEGORIES, parameters, definition, services, (namedEntities) => ({ namedEntities })),
};

export const retiredEntitySkill: Skill<z.infer<typeof retiredSchema>> = {
  version: 1,
  costly: true,
  inputs: TEXT_INPUTS,
  outputs: {
    ...listShapes(RETIRED_CATEGORIES),
    namedEntities: [{ category: 'string', value: 'string', offset: 'number', confidence: 'number' }],
    entities: [
      {
        name: 'string',
        wikipediaId: 'string',
        wikipediaLanguage: 'string',
        wikipediaUrl: 'string',
        bingId: 'string',
        type: 'string',
        subType: 'string',
        matches: [{ text: 'string', offset: 'number', length: 'number' }],
      },
    ],
  },
  readParameters: (given) => retiredSchema.parse(given),
  advise: (parameters, definition, choices) => [
    ...advise(parameters, definition, choices),
    ...(asksFor(definition, 'entities')
      ? ['No local model links entities, so the Wikipedia and Bing members of "entities" stay null.']
      : []),
    ...(parameters.includeTypelessEntities
      ? ['No local model knows typeless entities, so includeTypelessEntities adds none.']
      : []),
  ],
  create: (parameters, services, definition) =>
    entityRunner(RETIRED_CATEGORIES, parameters, definition, services, retiredOutputs),
};

function listShapes(categories: Category[]): Record<string, Shape> {
  return Object.fromEntries(categories.map((category) => [LISTS[category], ['string']]));
}

/** The categories that the parameters allow and that some output shows. */
function wantedOf(all: Category[], { categories }: Parameters, definition: SkillDefinition): Category[] {
  const isShown = (category: Category) =>
    [LISTS[category], 'namedEntities', 'entities'].some((name) => asksFor(definition, name));
  return all.filter((category) => (categories.length === 0 || categories.includes(category)) && isShown(category));
}

function advise(parameters: Parameters, definition: SkillDefinition, choices: ModelChoices): string[] {
  const { categories, defaultLanguageCode } = parameters;
  const shown = CATEGORIES.filter((category) => asksFor(definition, LISTS[category]));
  const isDefault = chosenModel(NAMES_MODEL, choices) === NAMES_MODEL.id;
  const missing = namedAmong([...NEVER_FOUND, ...(isDefault ? NOT_IN_THE_DEFAULT_MODEL : [])], parameters, definition);
  const excluded = shown.filter((category) => categories.length > 0 && !categories.includes(category));
  return [
    ...(needsModel(wantedOf(CATEGORIES, parameters, definition))
      ? adviseOnLanguage(NAMES_MODEL, defaultLanguageCode, choices)
      : []),
    ...missing.map(lacking),
    ...excluded.map((category) => `categories leaves out ${category}, so "${LISTS[category]}" stays empty.`),
  ];
}

/** Those that the definition names, as a category or by its output. */
function namedAmong(some: Category[], { categories }: Parameters, definition: SkillDefinition): Category[] {
  return some.filter((category) => categories.includes(category) || asksFor(definition, LISTS[category]));
}

function lacking(category: Category): string {
  return `The local model has no category ${category}, so "${LISTS[category]}" stays empty.`;
}

function needsModel(wanted: Category[]): boolean {
  return wanted.some((category) => FROM_THE_MODEL.includes(category));
}

function entityRunner(
  all: Category[],
  parameters: Parameters,
  definition: SkillDefinition,
  services: SkillServices,
  detailsOf: (entities: NamedEntity[]) => SkillValues,
): BatchRunner {
  const { defaultLanguageCode, minimumPrecision } = parameters;
  const wanted = wantedOf(all, parameters, definition);
  // For the default model, `advise` has said it.
  const unchecked =
    chosenModel(NAMES_MODEL, services) === NAMES_MODEL.id ? [] : namedAmong(FROM_THE_MODEL, parameters, definition);

  async function outputsOf(text: string, language: string, names: Finding[]): Promise<SkillValues> {
    const { EXACT_FINDERS, looseFinders } = await import('./rules.js');
    const exact = await findAll(text, EXACT_FINDERS);
    const placeOf = graphemePlaces(text);
    const entities = withoutOverlaps([...exact, ...names, ...(await findAll(text, looseFinders(language)))])
      .filter(({ category, score }) => wanted.includes(category as Category) && rounded(score) >= minimumPrecision)
      .map((found) => ({
        text: text.slice(found.start, found.end),
        category: found.category,
        subcategory: found.subcategory ?? null,
        ...placeOf(found),
        confidenceScore: rounded(found.score),
      }));
    const textsOf = (category: string) =>
      entities.filter((one) => one.category === category).map((one) => one.text.replace(/\s+/g, ' '));
    const lists = CATEGORIES.map((category) => [LISTS[category], [...new Set(textsOf(category))]]);
    return { ...Object.fromEntries(lists), ...detailsOf(entities) };
  }

  const identity = [defaultLanguageCode, minimumPrecision, wanted, unchecked];
  if (!needsModel(wanted)) {
    const runner = textRunner(async (text, { languageCode }) => ({
      outputs: await outputsOf(text, (languageCode as string | undefined) || defaultLanguageCode, []),
    }));
    return { ...runner, identity };
  }
  return modelRunner(
    {
      defaultModel: NAMES_MODEL,
      defaultLanguageCode,
      foreignPassagesAre: 'not searched for names',
      identity,
      warningsAbout: ({ labels }) =>
        unchecked.filter((category) => !labels.map(categoryOf).includes(category)).map(lacking),
      analyse: async ({ model, text, language, readable }) =>
        outputsOf(text, language, await findNames(model, readable)),
    },
    services,
  );
}

function retiredOutputs(found: NamedEntity[]): SkillValues {
  const links = { wikipediaId: null, wikipediaLanguage: null, wikipediaUrl: null, bingId: null };
  const entities = new Map<string, SkillValues & { matches: object[] }>();
  for (const { text, category, subcategory, offset, length } of found) {
    const key = `${category} ${text}`;
    const entity = entities.get(key) ?? { name: text, ...links, type: category, subType: subcategory, matches: [] };
    entity.matches.push({ text, offset, length });
    entities.set(key, entity);
  }
  return {
    namedEntities: found.map(({ category, text, offset, confidenceScore }) => ({
      category,
      value: text,
      offset,
      confidence: confidenceScore,
    })),
    entities: [...entities.values()],
  };
}
