import { GristmillError } from '../../definitions/errors.js';
import type { FieldDefinition, IndexDefinition } from '../../definitions/index-definition.js';
import { equalButForCase } from '../../enrich/path.js';

/** Mappings name fields without regard to letter case. */
export function findField(index: IndexDefinition, name: string): FieldDefinition | undefined {
  return (
    index.fields.find((field) => field.name === name) ?? index.fields.find((field) => equalButForCase(field.name, name))
  );
}

export function fieldNamed(index: IndexDefinition, name: string): FieldDefinition {
  const field = findField(index, name);
  if (!field) throw new GristmillError('invalid', `Index "${index.name}" has no field "${name}"`);
  return field;
}
