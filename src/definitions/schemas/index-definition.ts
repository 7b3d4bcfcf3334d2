import { z } from 'zod';
import { INDEX_NAME, type IndexDefinition } from '../index-definition.js';
import { definedFields, eachField, type GivenField, givenFields, isWholeKey } from './index-fields.js';
import { type Read, readDefinition } from './read.js';
import { errorAt, type Place, quoted, type Remark, suggestionFor, warningAt } from './remarks.js';
import { ACCESS_RULES, COMMON_PROPERTIES, ignored, isUnset, list, optionalText, refused, text } from './values.js';

const tuning = z.looseObject({ metric: optionalText }).optional();
const algorithms = list(z.looseObject({ hnswParameters: tuning, exhaustiveKnnParameters: tuning })).optional();

const index = z.strictObject({
  ...COMMON_PROPERTIES,
  name: z
    .string()
    .regex(INDEX_NAME, 'must be up to 128 lower-case letters, digits, - and _, starting with a letter or digit'),
  fields: givenFields,
  languageField: optionalText,
  weights: z.record(z.string(), z.number().positive()).optional(),
  vectorSearch: z
    .strictObject({
      profiles: list(z.looseObject({ name: text })).optional(),
      algorithms,
      algorithmConfigurations: algorithms,
      vectorizers: ignored,
      compressions: ignored,
    })
    .optional(),
  scoringProfiles: ignored,
  defaultScoringProfile: ignored,
  suggesters: ignored,
  semantic: ignored,
  similarity: z.looseObject({ '@odata.type': optionalText }).optional(),
  analyzers: ignored,
  normalizers: ignored,
  tokenizers: ignored,
  tokenFilters: ignored,
  charFilters: ignored,
  corsOptions: ignored,
  permissionFilterOption: refused(ACCESS_RULES),
  purviewEnabled: refused(ACCESS_RULES),
});

type GivenIndex = z.output<typeof index>;

export function readIndex(given: unknown): Read<IndexDefinition> {
  return readDefinition(index, given, (parsed, remarks) => {
    const { name, languageField, weights } = parsed;
    const definition = { name, fields: definedFields(parsed.fields, remarks), languageField, weights };
    remarks.push(...keyFaults(definition), ...brokenReferences(parsed, definition), ...unappliedWarning(parsed));
    return definition;
  });
}

function* keyFaults({ fields }: IndexDefinition): Iterable<Remark> {
  const keys = fields.filter(({ key }) => key);
  if (keys.length === 0) yield errorAt(['fields'], 'the index has no key: give one Edm.String field "key": true');
  if (keys.length > 1) {
    const names = quoted(keys.map(({ name }) => name));
    yield errorAt(['fields', fields.indexOf(keys[1]), 'key'], `an index has one key, and this has ${names}`);
  }
}

function* brokenReferences(given: GivenIndex, { fields, languageField, weights }: IndexDefinition): Iterable<Remark> {
  function* unlessAmong(
    place: Place,
    name: string | undefined,
    noun: string,
    known: { name: string }[],
  ): Iterable<Remark> {
    const names = known.map((one) => one.name);
    if (name === undefined || names.includes(name)) return;
    yield errorAt(place, `the index has no ${noun} "${name}"${suggestionFor(name, names)}`);
  }
  const filterable = fields.filter(({ type, filterable }) => filterable && type === 'Edm.String');
  const searchable = fields.filter((field) => field.searchable);
  yield* unlessAmong(['languageField'], languageField, 'filterable text field', filterable);
  for (const name in weights) yield* unlessAmong(['weights', name], name, 'searchable field', searchable);
  const profiles = given.vectorSearch?.profiles ?? [];
  for (const [{ vectorSearchProfile }, place] of eachField(given.fields)) {
    yield* unlessAmong([...place, 'vectorSearchProfile'], vectorSearchProfile, 'vector search profile', profiles);
  }
}

/** `standard.lucene` is the default, which exports spell out. */
function hasAnalyzer(field: GivenField): boolean {
  const analyzers = [field.analyzer, field.indexAnalyzer, field.searchAnalyzer];
  return !isWholeKey(field) && analyzers.some((name) => name !== undefined && name !== 'standard.lucene');
}

/** One warning for all the settings of queries that `gristmill search` does not apply. */
function unappliedWarning(given: GivenIndex): Remark[] {
  const { vectorSearch, similarity } = given;
  const fields = [...eachField(given.fields)];
  const ofField = (has: (field: GivenField) => boolean): Place | undefined => fields.find(([field]) => has(field))?.[1];
  const ofIndex = (value: unknown, ...place: Place): Place | undefined => (isUnset(value) ? undefined : place);
  const metrics = [...(vectorSearch?.algorithms ?? []), ...(vectorSearch?.algorithmConfigurations ?? [])]
    .map((one) => (one.hnswParameters ?? one.exhaustiveKnnParameters)?.metric)
    .filter((metric) => metric?.toLowerCase() !== 'cosine');
  const { '@odata.type': formula, ...constants } = similarity ?? {};
  const places = {
    analyzers: ofField(hasAnalyzer),
    normalizers: ofField(({ normalizer }) => !!normalizer),
    'synonym maps': ofField(({ synonymMaps }) => !isUnset(synonymMaps)),
    'scoring profiles': ofIndex(given.scoringProfiles, 'scoringProfiles'),
    suggesters: ofIndex(given.suggesters, 'suggesters'),
    'semantic ranking': ofIndex(given.semantic, 'semantic'),
    'similarity settings': ofIndex([constants, formula?.replace(/.*BM25.*/, '')], 'similarity'),
    vectorizers: ofIndex(vectorSearch?.vectorizers, 'vectorSearch', 'vectorizers'),
    'a metric other than cosine': ofIndex(metrics, 'vectorSearch'),
  };
  const found = Object.entries(places).filter((entry): entry is [string, Place] => entry[1] !== undefined);
  const names = found.map(([name]) => name).join(', ');
  return found.length > 0 ? [warningAt(found[0][1], `gristmill search does not apply these settings: ${names}`)] : [];
}
