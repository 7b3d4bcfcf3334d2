// An index's fields as search sees them: complex types opened out into their subfields.
import {
  type FieldDefinition,
  type FieldValue,
  type IndexDefinition,
  isVectorField,
} from '../definitions/index-definition.js';

export type Fields = Record<string, FieldValue>;

/** A field that has no subfields. Its name is its path: `Address/City`. */
export interface LeafField extends FieldDefinition {
  /** The complex collection that it lies within, if any. Its value is then a flat list. */
  collection?: string;
  valueIn(fields: Fields): FieldValue;
}

export function leafFields(fields: readonly FieldDefinition[]): LeafField[] {
  return fields.flatMap((field): LeafField[] => {
    const valueIn = (values: Fields): FieldValue => memberOf(values, field.name);
    if (!field.fields?.length) return [{ ...field, valueIn }];
    return leafFields(field.fields).map((leaf) => ({
      ...leaf,
      name: `${field.name}/${leaf.name}`,
      collection: isCollection(field) ? field.name : leaf.collection && `${field.name}/${leaf.collection}`,
      valueIn(values) {
        const value = valueIn(values) as Fields | Fields[] | null;
        return Array.isArray(value) ? value.flatMap((one) => leaf.valueIn(one) ?? []) : value && leaf.valueIn(value);
      },
    }));
  });
}

/** A field may be named `constructor`. This is faster than asking whether the member is the object's own. */
function memberOf(values: Fields, name: string): FieldValue {
  const value = values[name] ?? null;
  return typeof value === 'function' ? null : value;
}

/** Roughly how many characters a value takes. */
export function lengthOf(value: FieldValue): number {
  if (Array.isArray(value)) return value.reduce((sum: number, one) => sum + lengthOf(one) + 1, 0);
  return typeof value === 'string' ? value.length : 8;
}

export function isCollection({ type }: FieldDefinition): boolean {
  return type.startsWith('Collection(');
}

export function holdsText({ type }: FieldDefinition): boolean {
  return type === 'Edm.String' || type === 'Collection(Edm.String)';
}

/** Those with a text index. Azure calls vector fields searchable too. */
export function searchableFields(index: IndexDefinition): LeafField[] {
  return leafFields(index.fields).filter((field) => field.searchable && holdsText(field));
}

/** Those that a filter can test. The key is one because ties break by it. */
export function columnFields(index: IndexDefinition): LeafField[] {
  const isTestable = (field: LeafField): boolean =>
    !field.collection && !isVectorField(field) && !field.type.includes('Edm.GeographyPoint');
  return leafFields(index.fields).filter((field) => (field.filterable || field.key) && isTestable(field));
}

/** The first vector field whose model can embed a query. */
export function searchedVectorField(index: IndexDefinition): FieldDefinition | undefined {
  return index.fields.find((field) => isVectorField(field) && field.model);
}

/** Every retrievable field, at every depth. One that is absent is null, or an empty list if it is a collection. */
export function retrievableValues(fields: readonly FieldDefinition[], values: Fields): Fields {
  const shown: Fields = {};
  for (const field of fields.filter(({ retrievable }) => retrievable)) {
    const value = memberOf(values, field.name) ?? (isCollection(field) ? [] : null);
    const show = (one: FieldValue): FieldValue => one && retrievableValues(field.fields ?? [], one as Fields);
    if (field.fields?.length) shown[field.name] = Array.isArray(value) ? value.map(show) : show(value);
    else shown[field.name] = value;
  }
  return shown;
}
