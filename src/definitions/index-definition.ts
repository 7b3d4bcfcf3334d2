import type { ModelRecord } from './model.js';

export type ScalarType = 'Edm.String' | 'Edm.Int32' | 'Edm.Int64' | 'Edm.Double' | 'Edm.Boolean' | 'Edm.DateTimeOffset';
export type FieldType = ScalarType | 'Collection(Edm.String)' | 'Collection(Edm.Single)';

export interface FieldDefinition {
  name: string;
  type: FieldType;
  key?: boolean;
  searchable?: boolean;
  filterable?: boolean;
  retrievable?: boolean;
  /** The model that fills a vector field, and that embeds queries against it. */
  model?: ModelRecord;
}

export interface IndexDefinition {
  name: string;
  fields: FieldDefinition[];
  /** A filterable field holding each entry's ISO 639-1 code, which picks its stemmer. */
  languageField?: string;
  /** Multiplies a field's keyword score. Default 1. */
  weights?: Record<string, number>;
}

export type Scalar = string | number | boolean;
/** A date is an ISO 8601 string in UTC. */
export type FieldValue = Scalar | string[] | null;

/** One searchable unit: a document or, more often, a chunk of one. */
export interface Entry {
  key: string;
  fields: Record<string, FieldValue>;
  /** Unit vectors, by field. */
  vectors: Record<string, Float32Array>;
}

export function isVectorField(field: FieldDefinition): boolean {
  return field.type === 'Collection(Edm.Single)';
}

export function vectorFieldOf(index: IndexDefinition): FieldDefinition | undefined {
  return index.fields.find(isVectorField);
}

export function keyFieldOf(index: IndexDefinition): FieldDefinition {
  return index.fields.find((field) => field.key) as FieldDefinition;
}
