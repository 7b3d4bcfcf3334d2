import type { ModelRecord } from './model.js';

export type ScalarType = 'Edm.String' | 'Edm.Int32' | 'Edm.Int64' | 'Edm.Double' | 'Edm.Boolean' | 'Edm.DateTimeOffset';
export type ElementType = ScalarType | 'Edm.GeographyPoint' | 'Edm.ComplexType';
export type VectorType = `Collection(Edm.${'Single' | 'Half' | 'Int16' | 'SByte'})`;
export type FieldType = ElementType | `Collection(${ElementType})` | VectorType;

/** An attribute that is absent is false. */
export interface FieldDefinition {
  name: string;
  type: FieldType;
  key?: boolean;
  searchable?: boolean;
  filterable?: boolean;
  sortable?: boolean;
  facetable?: boolean;
  retrievable?: boolean;
  /** Of a key that index projections generate. */
  analyzer?: 'keyword';
  /** Of a complex type. */
  fields?: FieldDefinition[];
  /** Of a vector field. Default: the model's. A model's shorter vectors are padded with zeros. */
  dimensions?: number;
  /** Equal exactly when the field's vectors are comparable. Default: the model's identity. */
  space?: string;
  /** The model that fills a vector field, and that embeds queries against it. */
  model?: ModelRecord;
}

/** Azure's rule, so that every index can be served through its API. */
export const INDEX_NAME = /^[a-z0-9][a-z0-9_-]{0,127}$/;

export interface IndexDefinition {
  name: string;
  fields: FieldDefinition[];
  /** A filterable field holding each entry's ISO 639-1 code, which picks its stemmer. */
  languageField?: string;
  /** Multiplies a field's keyword score. Default 1. */
  weights?: Record<string, number>;
}

export type Scalar = string | number | boolean;
/** A date is an ISO 8601 string in UTC, and a point is GeoJSON. */
export type FieldValue = Scalar | null | FieldValue[] | { [field: string]: FieldValue };

/** One searchable unit: a document or, more often, a chunk of one. */
export interface Entry {
  key: string;
  fields: Record<string, FieldValue>;
  /** Unit vectors, by field. */
  vectors: Record<string, Float32Array>;
}

export function isVectorField(field: FieldDefinition): boolean {
  return /^Collection\(Edm\.(Single|Half|Int16|SByte)\)$/.test(field.type);
}

export function vectorFieldOf(index: IndexDefinition): FieldDefinition | undefined {
  return index.fields.find(isVectorField);
}

export function keyFieldOf(index: IndexDefinition): FieldDefinition {
  return index.fields.find((field) => field.key) as FieldDefinition;
}
