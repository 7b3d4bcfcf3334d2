// Whether mappings name fields that they can fill.
import type { IndexDefinition } from '../definitions/index-definition.js';
import { type IndexerDefinition, outputTargetOf } from '../definitions/indexer.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import {
  errorAt,
  type Place,
  type Remark,
  repeatsAmong,
  suggestionFor,
  warningAt,
  within,
} from '../definitions/schemas/remarks.js';
import type { ProjectionSelector } from '../definitions/skillset.js';
import { indexesParents } from '../sync/mapping/entries.js';
import { converterOf, sourcePathOf, targetNameOf } from '../sync/mapping/field-mappings.js';
import { findField } from '../sync/mapping/fields.js';
import { nodesReadBy } from '../sync/mapping/nodes-read.js';
import { attempt } from './attempt.js';
import { NO_PATH, parsable } from './shapings.js';

/** A copy in which every source parses. Those that did not, and faults of mapping functions, go to `remarks`. */
export function withParsableMappings(original: IndexerDefinition, remarks: Remark[]): IndexerDefinition {
  const indexer = structuredClone(original);
  for (const list of ['fieldMappings', 'outputFieldMappings'] as const) {
    for (const [at, mapping] of indexer[list].entries()) {
      const place = [list, at, 'sourceFieldName'];
      remarks.push(...attempt([list, at, 'mappingFunction'], () => converterOf(mapping)));
      if (list === 'outputFieldMappings') {
        mapping.targetFieldName = outputTargetOf(mapping);
        mapping.sourceFieldName = parsable(mapping.sourceFieldName, place, remarks, true);
      } else if (attempt(place, () => sourcePathOf(mapping)).length > 0) {
        remarks.push(
          errorAt(place, `"${mapping.sourceFieldName}" is neither a name nor a pointer such as /address/city`),
        );
        mapping.sourceFieldName = NO_PATH;
      }
    }
  }
  return indexer;
}

function noField(index: IndexDefinition, name: string): string {
  const names = index.fields.map((field) => field.name);
  const advice = /[./]/.test(name) ? '. A mapping fills a top-level field' : suggestionFor(name, names);
  return `index "${index.name}" has no field "${name}"${advice}`;
}

function repeatedTargets(targets: readonly string[], placeOf: (at: number) => Place): Remark[] {
  return repeatsAmong(targets.map((name) => name.toLowerCase())).map((at) =>
    errorAt(placeOf(at), `another mapping also fills "${targets[at]}"`),
  );
}

export function* checkIndexerMappings(pipeline: PipelineDefinition): Iterable<Remark> {
  const { indexer, skillset, indexes } = pipeline;
  const [index] = indexes;
  const isRead = nodesReadBy({ ...pipeline, indexer: { ...indexer, fieldMappings: [] } });
  const targets = indexer.fieldMappings.map((mapping) => targetNameOf(mapping, index));
  const placeOfTarget = (at: number): Place => ['fieldMappings', at, 'targetFieldName'];
  for (const [at, target] of targets.entries()) {
    if (findField(index, target)) continue;
    yield isRead(target)
      ? warningAt(placeOfTarget(at), `index "${index.name}" has no field "${target}", so only paths read this mapping`)
      : errorAt(placeOfTarget(at), noField(index, target));
  }
  yield* repeatedTargets(targets, placeOfTarget);

  const outputs = indexer.outputFieldMappings.map(outputTargetOf);
  const placeOfOutput = (at: number): Place => ['outputFieldMappings', at, 'targetFieldName'];
  for (const [at, target] of outputs.entries()) {
    const field = findField(index, target);
    if (!field) yield errorAt(placeOfOutput(at), noField(index, target));
    if (field?.key) yield errorAt(placeOfOutput(at), `"${target}" is the key, which only a field mapping can fill`);
  }
  yield* repeatedTargets(outputs, placeOfOutput);
  if (outputs.length > 0 && !indexesParents(skillset?.indexProjections)) {
    yield warningAt(
      ['outputFieldMappings'],
      'these fill nothing, because the skillset has skipIndexingParentDocuments',
    );
  }
}

export function checkSelectors({ skillset, indexes }: PipelineDefinition): Remark[] {
  return (skillset?.indexProjections?.selectors ?? []).flatMap((selector, at) => {
    const index = indexes.find(({ name }) => name === selector.targetIndexName);
    return index ? within(['indexProjections', 'selectors', at], [...checkSelector(selector, index)]) : [];
  });
}

function* checkSelector(
  { parentKeyFieldName, mappings }: ProjectionSelector,
  index: IndexDefinition,
): Iterable<Remark> {
  const parent = findField(index, parentKeyFieldName);
  if (!parent) yield errorAt(['parentKeyFieldName'], noField(index, parentKeyFieldName));
  else if (parent.key || parent.type !== 'Edm.String' || !parent.filterable) {
    const message = `"${parent.name}" cannot hold the parent's key: that takes a filterable Edm.String field other than the key`;
    yield errorAt(['parentKeyFieldName'], message);
  }
  const names = mappings.map(({ name }) => name);
  const placeOf = (at: number): Place => ['mappings', at, 'name'];
  for (const [at, name] of names.entries()) {
    const field = findField(index, name);
    if (!field) yield errorAt(placeOf(at), noField(index, name));
    else if (field === parent)
      yield warningAt(placeOf(at), `"${name}" gets the parent's key, so this mapping is left out`);
  }
  yield* repeatedTargets(names, placeOf);
}
