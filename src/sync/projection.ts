import { GristmillError } from '../definitions/errors.js';
import {
  type Entry,
  type FieldDefinition,
  type FieldValue,
  type IndexDefinition,
  isVectorField,
  keyFieldOf,
} from '../definitions/index-definition.js';
import type { ProjectionSelector } from '../definitions/skillset.js';
import { compileInputs } from '../enrich/inputs.js';
import { parsePath } from '../enrich/path.js';
import type { TreeNode } from '../enrich/tree.js';

/** Turns an enriched tree into index entries. */
export type Projection = (tree: TreeNode, documentKey: string) => Entry[];

export function compileProjection(selectors: readonly ProjectionSelector[], index: IndexDefinition): Projection {
  const keyField = keyFieldOf(index).name;
  const projections = selectors.map(({ sourceContext, parentKeyFieldName, mappings }): Projection => {
    const context = parsePath(sourceContext);
    const read = compileInputs(mappings, context);
    const targets = mappings.map(({ name }) => fieldNamed(index, name));
    return (tree, documentKey) =>
      tree.match(context).map((node) => {
        const values = read(node);
        const entry: Entry = {
          key: values[keyField] as string,
          fields: { [parentKeyFieldName]: documentKey },
          vectors: {},
        };
        for (const field of targets) {
          const value = values[field.name];
          if (value === undefined) continue;
          if (isVectorField(field)) entry.vectors[field.name] = checkedVector(field, value as Float32Array);
          else entry.fields[field.name] = value as FieldValue;
        }
        return entry;
      });
  });
  return (tree, documentKey) => projections.flatMap((project) => project(tree, documentKey));
}

function fieldNamed(index: IndexDefinition, name: string): FieldDefinition {
  const field = index.fields.find((known) => known.name === name);
  if (!field) throw new GristmillError('invalid', `Index "${index.name}" has no field "${name}" to project into`);
  return field;
}

function checkedVector({ name, model }: FieldDefinition, vector: Float32Array): Float32Array {
  if (vector.length === model?.dimensions) return vector;
  throw new GristmillError(
    'invalid',
    `the field "${name}" takes ${model?.dimensions} dimensions, not ${vector.length}`,
  );
}
