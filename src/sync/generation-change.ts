// An index whose entries cannot be kept, as when its model changes, is built anew beside the one being searched.
import { digestOf } from '../definitions/digest.js';
import type { FieldDefinition, IndexDefinition } from '../definitions/index-definition.js';
import {
  createGeneration,
  dropGeneration,
  type Generation,
  listGenerations,
  updateGeneration,
} from '../store/generations.js';
import { countBuilt, generationsIn } from '../store/ledger.js';
import type { Sql } from '../store/store.js';

/** Whether entries written under `old` are valid under `next`, which may add fields. */
export function canKeepEntries(old: IndexDefinition, next: IndexDefinition): boolean {
  const shapeOf = (field: FieldDefinition): string =>
    digestOf({
      ...field,
      retrievable: undefined,
      sortable: undefined,
      facetable: undefined,
      model: field.model?.identity,
    });
  const shapes = new Set(next.fields.map(shapeOf));
  // A vector field that no skill has filled can take any model.
  for (const field of next.fields) shapes.add(shapeOf({ ...field, model: undefined, space: undefined }));
  return old.languageField === next.languageField && old.fields.every((field) => shapes.has(shapeOf(field)));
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

/** Makes a building generation the active one if it has every document. Returns how many it lacks, by pipeline. */
export async function switchIfComplete(
  sql: Sql,
  building: Generation,
): Promise<{ pipeline: string; documents: number }[]> {
  const [active] = await listGenerations(sql, building.definition.name);
  const missing = (await countBuilt(sql)).filter(({ generations }) => generationsIn(generations).includes(active.id));
  if (missing.length > 0) return missing;
  await dropGeneration(sql, active.id);
  await updateGeneration(sql, { ...building, state: 'active' });
  return [];
}
