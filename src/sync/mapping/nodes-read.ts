import { keyFieldOf } from '../../definitions/index-definition.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import { pathsRead } from '../../enrich/inputs.js';
import { parsePath } from '../../enrich/path.js';
import { indexesParents } from './entries.js';
import { sourcePathOf } from './field-mappings.js';

/** Says whether anything may read a child of `/document`. A change to any other changes no document. */
export function nodesReadBy({
  indexer,
  skillset,
  indexes,
}: Omit<PipelineDefinition, 'dataSource'>): (name: string) => boolean {
  const { skills = [], indexProjections, knowledgeStore } = skillset ?? {};
  const shapings = [
    ...skills.flatMap(({ inputs }) => inputs),
    ...indexer.outputFieldMappings.map(({ sourceFieldName }) => ({ source: sourceFieldName })),
    ...(indexProjections?.selectors ?? []).flatMap(({ mappings }) => mappings),
    ...(knowledgeStore?.projections ?? []).flatMap(({ tables, objects, files }) => [...tables, ...objects, ...files]),
  ];
  const readsWhole = (shaping: (typeof shapings)[number]): boolean =>
    'source' in shaping ? pathsRead(shaping).some(({ length }) => length === 0) : shaping.inputs.some(readsWhole);
  if (shapings.some(readsWhole)) return () => true;
  const contexts = [
    ...skills.map(({ context }) => context),
    ...(indexProjections?.selectors ?? []).map((one) => one.sourceContext),
  ];
  const paths = [
    ...shapings.flatMap(pathsRead),
    ...contexts.map((context) => parsePath(context ?? '/document')),
    ...indexer.fieldMappings.map(sourcePathOf),
    ...(indexesParents(indexProjections) ? indexes[0].fields : [keyFieldOf(indexes[0])]).map(({ name }) => [name]),
  ];
  const names = new Set(paths.map(([name]) => name?.toLowerCase()));
  return (name) => names.has(name.toLowerCase());
}
