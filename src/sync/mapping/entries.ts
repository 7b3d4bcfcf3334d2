// The step after the skills: an enriched tree becomes the document's own entry, and those of index projections.
import { hash } from 'node:crypto';
import {
  type Entry,
  type FieldDefinition,
  type IndexDefinition,
  keyFieldOf,
} from '../../definitions/index-definition.js';
import { type IndexerDefinition, outputTargetOf } from '../../definitions/indexer.js';
import type { IndexProjections, ProjectionSelector } from '../../definitions/skillset.js';
import { compileShaping, type Reader } from '../../enrich/inputs.js';
import { parsePath } from '../../enrich/path.js';
import type { TreeNode, Warn } from '../../enrich/tree.js';
import { converterOf, type Values } from './field-mappings.js';
import { compileFieldWriter, type FieldWriter } from './field-values.js';
import { fieldNamed } from './fields.js';
import { checkedKey } from './keys.js';

export interface EnrichedDocument {
  tree: TreeNode;
  key: string;
  /** A digest that changes when the document does. */
  content: string;
}

/** Gives the entries for each index. */
export type EntryMaker = (document: EnrichedDocument, warn: Warn) => Entry[][];

interface Filling {
  read: Reader;
  write: FieldWriter;
}

export function indexesParents(projections: IndexProjections | undefined): boolean {
  return projections?.parameters?.projectionMode !== 'skipIndexingParentDocuments';
}

export function compileEntries(
  indexer: IndexerDefinition,
  projections: IndexProjections | undefined,
  indexes: readonly IndexDefinition[],
): EntryMaker {
  const parent = indexesParents(projections) ? parentMaker(indexer, indexes[0]) : undefined;
  const selectors = (projections?.selectors ?? []).map((selector) => {
    const position = indexes.findIndex(({ name }) => name === selector.targetIndexName);
    return { position, make: childMaker(selector, indexes[position]) };
  });
  return (document, warn) => {
    const entries = indexes.map((): Entry[] => []);
    if (parent) entries[0].push(parent(document, warn));
    for (const { position, make } of selectors) entries[position] = entries[position].concat(make(document, warn));
    return entries;
  };
}

function parentMaker(
  indexer: IndexerDefinition,
  index: IndexDefinition,
): (document: EnrichedDocument, warn: Warn) => Entry {
  const keyField = keyFieldOf(index);
  const explicit = new Map<FieldDefinition, Reader>();
  for (const mapping of indexer.outputFieldMappings) {
    const [source, target] = [mapping.sourceFieldName, outputTargetOf(mapping)];
    const [read, convert] = [compileShaping({ source }, []), converterOf(mapping)];
    explicit.set(fieldNamed(index, target), (tree, warn) => {
      const value = read(tree, warn) ?? undefined;
      if (value === undefined) warn(`${source} is missing, so "${target}" is empty`);
      return convert(value);
    });
  }
  const fillings = index.fields
    .filter((field) => field !== keyField)
    .map((field) => ({ read: explicit.get(field) ?? sourceReader(field.name), write: compileFieldWriter(field) }));
  return ({ tree, key }, warn) => filled({ key, fields: { [keyField.name]: key }, vectors: {} }, fillings, tree, warn);
}

/** A source field of the same name, in any letter case. What skills wrote needs an output field mapping. */
function sourceReader(name: string): Reader {
  const lowerCase = name.toLowerCase();
  return (tree) => {
    const values = tree.value as Values;
    if (Object.hasOwn(values, name)) return values[name];
    for (const other in values)
      if (other.length === name.length && other.toLowerCase() === lowerCase) return values[other];
    return undefined;
  };
}

function childMaker(
  selector: ProjectionSelector,
  index: IndexDefinition,
): (document: EnrichedDocument, warn: Warn) => Entry[] {
  const context = parsePath(selector.sourceContext);
  const keyField = keyFieldOf(index).name;
  const parentField = fieldNamed(index, selector.parentKeyFieldName).name;
  const mappings = selector.mappings.map((mapping) => {
    const field = fieldNamed(index, mapping.name);
    return { field, read: compileShaping(mapping, context), write: compileFieldWriter(field) };
  });
  const readKey = mappings.find(({ field }) => field.key)?.read;
  const fillings = mappings.filter(({ field }) => !field.key && field.name !== parentField);
  return ({ tree, key: parentKey, content }, warn) => {
    const nodes = tree.match(context, warn);
    if (!nodes) warn(`${selector.sourceContext} is missing, so nothing is projected from it`);
    const prefix = readKey ? '' : `${hash('sha256', content).slice(0, 12)}_${parentKey}`;
    return (nodes ?? []).map((node) => {
      const generated = (): string => [prefix, ...node.path].join('_').replace(/[^\w=-]/g, '-');
      const key = readKey ? checkedKey(readKey(node, warn), keyField) : generated();
      return filled({ key, fields: { [keyField]: key, [parentField]: parentKey }, vectors: {} }, fillings, node, warn);
    });
  };
}

function filled(entry: Entry, fillings: readonly Filling[], node: TreeNode, warn: Warn): Entry {
  for (const { read, write } of fillings) {
    const value = read(node, warn);
    if (value !== undefined && value !== null) write(entry, value);
  }
  return entry;
}
