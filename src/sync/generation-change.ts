// An index whose entries cannot be kept, as when its model changes, is built anew beside the one being searched.
import { digestOf } from '../definitions/digest.js';
import type { IndexDefinition } from '../definitions/index-definition.js';
import { type LeafField, leafFields } from '../search/fields.js';
import {
  createGeneration,
  dropGeneration,
  type Generation,
  listGenerations,
  updateGeneration,
} from '../store/generations.js';
import type { Sql } from '../store/store.js';

/** Whether entries written under `old` are valid under `next`, which may add fields. */
export function canKeepEntries(old: IndexDefinition, next: IndexDefinition): boolean {
  const shapeOf = ({
    name,
    type,
    key,
    searchable,
    filterable,
    dimensions,
    space,
    model,
    collection,
  }: LeafField): string =>
    digestOf({ name, type, key, searchable, filterable, dimensions, space, model: model?.identity, collection });
  const fields = leafFields(next.fields);
  const shapes = new Set(fields.map(shapeOf));
  // A vector field that no skill has filled can take any model.
  for (const field of fields) shapes.add(shapeOf({ ...field, model: undefined, space: undefined }));
  return (
    old.languageField === next.languageField && leafFields(old.fields).every((field) => shapes.has(shapeOf(field)))
  );
}

export async function findGeneration(sql: Sql, definition: IndexDefinition): Promise<Generation | undefined> {
  const generations = await listGenerations(sql, definition.name);
  return generations.find((generation) => canKeepEntries(generation.definition, definition));
}

/** The generation to write to under `definition`. A half-built one that does not fit it is dropped. */
export async function prepareGeneration(sql: Sql, definition: IndexDefinition): Promise<Generation> {
  const generations = await listGenerations(sql, definition.name);
  const fitting = await findGeneration(sql, definition);
  for (const generation of generations) {
    if (generation.state === 'building' && generation.id !== fitting?.id) await dropGeneration(sql, generation.id);
  }
  if (!fitting) return createGeneration(sql, definition, generations.length === 0 ? 'active' : 'building');
  const generation = { ...fitting, definition };
  if (digestOf(definition) !== digestOf(fitting.definition)) await updateGeneration(sql, generation);
  return generation;
}
