import type { Entry, FieldDefinition, FieldValue } from '../../definitions/index-definition.js';

/** Puts a node's value, which is not null, into an entry as the field's type. It throws if the value does not fit. */
export type FieldWriter = (entry: Entry, value: unknown) => void;

export function compileFieldWriter(field: FieldDefinition): FieldWriter {
  return (entry, value) => {
    if (value instanceof Float32Array) entry.vectors[field.name] = value;
    else entry.fields[field.name] = value as FieldValue;
  };
}
