import { z } from 'zod';
import { type FieldDefinition, type FieldType, isVectorField } from '../index-definition.js';
import { errorAt, type Place, type Remark, repeatsAmong } from './remarks.js';
import { ACCESS_RULES, choice, flag, integer, list, optionalText, refused } from './values.js';

const ELEMENT_TYPES = [
  'String',
  'Int32',
  'Int64',
  'Double',
  'Boolean',
  'DateTimeOffset',
  'GeographyPoint',
  'ComplexType',
];
const FIELD_TYPES = [
  ...ELEMENT_TYPES.map((name) => `Edm.${name}`),
  ...[...ELEMENT_TYPES, 'Single', 'Half', 'Int16', 'SByte'].map((name) => `Collection(Edm.${name})`),
] as FieldType[];

const MAX_DIMENSIONS = 16_384;

const ownProperties = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z]\w{0,127}$/i, 'must be up to 128 letters, digits and _, starting with a letter')
    .regex(/^(?!azureSearch)/, 'cannot start with azureSearch'),
  type: choice(FIELD_TYPES),
  key: flag.optional(),
  searchable: flag.optional(),
  filterable: flag.optional(),
  sortable: flag.optional(),
  facetable: flag.optional(),
  retrievable: flag.optional(),
  stored: flag.optional(),
  analyzer: optionalText,
  indexAnalyzer: optionalText,
  searchAnalyzer: optionalText,
  normalizer: optionalText,
  synonymMaps: z.array(z.string()).optional(),
  dimensions: integer(1, MAX_DIMENSIONS).optional(),
  vectorSearchProfile: optionalText,
  vectorSearchConfiguration: optionalText,
  vectorEncoding: refused('vectors of packed bits cannot be searched'),
  permissionFilter: refused(ACCESS_RULES),
  sensitivityLabel: refused(ACCESS_RULES),
});

export type GivenField = z.output<typeof ownProperties> & { fields?: GivenField[] };

export const givenFields: z.ZodType<GivenField[]> = list(
  ownProperties.extend({ fields: z.lazy(() => givenFields).optional() }),
);

/** Every field at any depth, each with its place. */
export function* eachField(fields: readonly GivenField[], owner: Place = []): Iterable<[GivenField, Place]> {
  for (const [at, field] of fields.entries()) {
    yield [field, [...owner, 'fields', at]];
    yield* eachField(field.fields ?? [], [...owner, 'fields', at]);
  }
}

/** Azure matches such a key whole, so its parts are not words to find. */
export function isWholeKey({ key, analyzer }: GivenField): boolean {
  return !!key && analyzer === 'keyword';
}

/** Gives each field the attributes that it leaves out, and adds to `remarks` those that it cannot have. */
export function definedFields(
  fields: readonly GivenField[],
  remarks: Remark[],
  owner: Place = [],
  isInCollection: boolean = false,
): FieldDefinition[] {
  for (const at of repeatsAmong(fields.map(({ name }) => name.toLowerCase()))) {
    remarks.push(errorAt([...owner, 'fields', at, 'name'], `another field is also named "${fields[at].name}"`));
  }
  return fields.map((field, at) => {
    const { name, type, key, dimensions, fields: members = [] } = field;
    const place = [...owner, 'fields', at];
    const refuse = (property: string, why: string): void => {
      remarks.push(errorAt([...place, property], `field "${name}" ${why}`));
    };
    const isVector = isVectorField({ name, type });
    const isComplex = type.includes('ComplexType');
    const isMany = isInCollection || type.startsWith('Collection');
    const isPlain = !isVector && !isComplex;
    const attribute = (property: 'searchable' | 'filterable' | 'sortable' | 'facetable', isLegal: boolean): boolean => {
      const where = isInCollection && property === 'sortable' ? 'within a collection' : `of type ${type}`;
      if (field[property] && !isLegal) refuse(property, `is ${where}, so it cannot be ${property}`);
      return isLegal && (field[property] ?? true);
    };
    if (isComplex !== members.length > 0)
      refuse('fields', `is of type ${type}, and ${isComplex ? 'needs' : 'takes no'} "fields"`);
    if (isVector !== (dimensions !== undefined)) {
      refuse('dimensions', `is of type ${type}, and ${isVector ? 'needs' : 'takes no'} "dimensions"`);
    }
    if (isVector && owner.length > 0) refuse('type', 'is a vector within a complex field, which is not supported');
    if (key && (type !== 'Edm.String' || owner.length > 0)) {
      refuse('key', 'cannot be the key, which must be a top-level field of type Edm.String');
    }
    const inner = isComplex ? definedFields(members, remarks, place, isMany) : undefined;
    return {
      name,
      type,
      key: key || undefined,
      searchable: !isVector && attribute('searchable', type.includes('Edm.String')) && !isWholeKey(field),
      filterable: attribute('filterable', isPlain),
      sortable: attribute('sortable', isPlain && !isMany),
      facetable: attribute('facetable', isPlain && !type.includes('GeographyPoint')),
      retrievable: field.retrievable ?? inner?.some((one) => one.retrievable) ?? (!isVector && field.stored !== false),
      analyzer: isWholeKey(field) ? 'keyword' : undefined,
      fields: inner,
      dimensions,
    };
  });
}
