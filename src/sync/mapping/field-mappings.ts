// The step between cracking and the skills: a document gets its key, and the nodes that field mappings make.
import { GristmillError, messageOf } from '../../definitions/errors.js';
import { type IndexDefinition, keyFieldOf } from '../../definitions/index-definition.js';
import { type FieldMapping, type IndexerDefinition, isOneToMany } from '../../definitions/indexer.js';
import { equalButForCase, type Path, parsePath } from '../../enrich/path.js';
import { TreeNode } from '../../enrich/tree.js';
import { findField } from './fields.js';
import { compileMappingFunction } from './functions.js';
import { checkedKey } from './keys.js';

export type Values = Record<string, unknown>;

/** Adds to `values`, and returns the document's key. */
export type FieldMapper = (values: Values) => string;

/** A name, or a JSON Pointer. */
export function sourcePathOf({ sourceFieldName: source }: FieldMapping): Path {
  return source.startsWith('/') ? parsePath(`/document${source}`) : [source];
}

export function targetNameOf(mapping: FieldMapping, index: IndexDefinition): string {
  const name = mapping.targetFieldName ?? sourcePathOf(mapping).at(-1) ?? '';
  return findField(index, name)?.name ?? name;
}

/** The node whose base64 is the key, where nothing else gives one. */
export function defaultKeySourceOf({ parameters }: IndexerDefinition): string {
  return isOneToMany(parameters.configuration) ? 'AzureSearch_DocumentKey' : 'metadata_storage_path';
}

/** Where a mapping's function fails, the message names the mapping. */
export function converterOf({ mappingFunction, sourceFieldName }: FieldMapping): (value: unknown) => unknown {
  if (!mappingFunction) return (value) => value;
  const convert = compileMappingFunction(mappingFunction);
  return (value) => {
    try {
      return value === undefined ? value : convert(value);
    } catch (error) {
      throw new GristmillError('invalid', `${mappingFunction.name} of "${sourceFieldName}": ${messageOf(error)}`);
    }
  };
}

export function compileFieldMappings(indexer: IndexerDefinition, index: IndexDefinition): FieldMapper {
  const keyField = keyFieldOf(index).name;
  const mappings = indexer.fieldMappings.map((mapping) => ({
    path: sourcePathOf(mapping),
    convert: converterOf(mapping),
    targets: [...new Set([targetNameOf(mapping, index), mapping.targetFieldName ?? targetNameOf(mapping, index)])],
  }));
  const keyMapping = indexer.fieldMappings.find((mapping) => targetNameOf(mapping, index) === keyField);
  const encode = compileMappingFunction({ name: 'base64Encode' });
  const defaultSource = defaultKeySourceOf(indexer);
  const encodesKeys = indexer.parameters.base64EncodeKeys && !keyMapping?.mappingFunction;
  const encodesOwn = !keyMapping && equalButForCase(keyField, defaultSource);
  const quietly = (): void => {};

  return (values) => {
    const source = new TreeNode(values);
    const mapped = mappings.map(({ path, convert }) => convert(source.match(path, quietly)?.[0]?.value));
    for (const [at, { targets }] of mappings.entries())
      for (const target of targets) values[target] = mapped[at] ?? null;
    let key = Object.hasOwn(values, keyField) ? values[keyField] : source.child(keyField, quietly)?.value;
    if (key === undefined && values[defaultSource] !== undefined) key = encode(values[defaultSource]);
    else if ((encodesKeys || encodesOwn) && key !== undefined && key !== null) key = encode(key);
    return checkedKey(key, keyField);
  };
}
