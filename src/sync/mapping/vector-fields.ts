import { GristmillError } from '../../definitions/errors.js';
import { type IndexDefinition, isVectorField } from '../../definitions/index-definition.js';
import { outputTargetOf } from '../../definitions/indexer.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import { pathsRead } from '../../enrich/inputs.js';
import { equalButForCase } from '../../enrich/path.js';
import { feeds, type Step } from '../../enrich/planner.js';
import type { Generation } from '../../store/generations.js';

/** Of vectors that a skill passes on from elsewhere. */
const UNKNOWN_SPACE = 'unknown';

/** The index, with each vector field naming the model of the skill that fills it. */
export function withVectorModels(
  index: IndexDefinition,
  { indexer, skillset }: Omit<PipelineDefinition, 'dataSource'>,
  plan: readonly Step[],
): IndexDefinition {
  const { outputFieldMappings, targetIndexName } = indexer;
  const mappings = [
    ...(targetIndexName === index.name ? outputFieldMappings : []).map((mapping) => {
      return { name: outputTargetOf(mapping), source: mapping.sourceFieldName };
    }),
    ...(skillset?.indexProjections?.selectors ?? []).flatMap((one) =>
      one.targetIndexName === index.name ? one.mappings : [],
    ),
  ];
  const fields = index.fields.map((field) => {
    if (!isVectorField(field)) return field;
    const paths = mappings.filter(({ name }) => equalButForCase(name, field.name)).flatMap(pathsRead);
    const steps = plan.filter((step) => paths.some((path) => feeds(step, path))).flatMap(embeddersBehind);
    const spaces = new Set(steps.map(({ runner }) => runner.vectors?.space));
    if (spaces.size > 1) {
      const names = steps.map(({ name }) => `"${name}"`).join(' and ');
      throw new GristmillError(
        'invalid',
        `Skills ${names} would fill the field "${field.name}" with vectors of different models`,
      );
    }
    if (paths.length === 0) return field;
    const { space = UNKNOWN_SPACE, model } = steps[0]?.runner.vectors ?? {};
    return model ? { ...field, model } : { ...field, space };
  });
  return { ...index, fields };
}

/** A light skill, such as Shaper, can only pass on the vectors of those that it needs. */
function embeddersBehind(step: Step): Step[] {
  if (step.runner.vectors) return [step];
  const found = step.costly ? [] : step.needs.flatMap(embeddersBehind);
  // Of several models, one may be for another member of its output.
  return new Set(found.map(({ runner }) => runner.vectors?.space)).size > 1 ? [] : found;
}

/** A vector field that this pipeline's skills do not fill keeps the model that another's gave it. */
export function withRecordedModels(index: IndexDefinition, generations: readonly Generation[]): IndexDefinition {
  const latest = generations.findLast(({ definition }) => definition.name === index.name)?.definition;
  const fields = index.fields.map((field) => {
    const recorded = latest?.fields.find(
      ({ name, dimensions }) => name === field.name && dimensions === field.dimensions,
    );
    const isUnfilled = isVectorField(field) && !field.model && !field.space;
    return isUnfilled && recorded ? { ...field, model: recorded.model, space: recorded.space } : field;
  });
  return { ...index, fields };
}
