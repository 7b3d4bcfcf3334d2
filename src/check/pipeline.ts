// What can be said of an indexer together with all that it names. It does no I/O.
import type { PipelineDefinition } from '../definitions/pipeline.js';
import type { Remark } from '../definitions/schemas/remarks.js';
import { cloudRefusals } from './cloud.js';
import { checkFlow } from './flow.js';
import { checkIndexerMappings, checkSelectors, withParsableMappings } from './mappings.js';
import { withParsablePaths } from './shapings.js';
import { type SkillSurroundings, typeNamed } from './skillset.js';
import type { SourceKnowledge } from './source-outline.js';

/** Remarks by the definition that they are about. Those of `checkSkillset` and `checkIndexer` are not repeated. */
export async function checkPipeline(
  original: PipelineDefinition,
  surroundings: SkillSurroundings,
  learnOfSource: (pipeline: PipelineDefinition) => Promise<SourceKnowledge>,
): Promise<Record<'indexer' | 'skillset', Remark[]>> {
  const skillset = original.skillset && withParsablePaths(original.skillset, []);
  const pipeline = { ...original, skillset, indexer: withParsableMappings(original.indexer, []) };
  const types = await Promise.all((skillset?.skills ?? []).map((one) => typeNamed(one['@odata.type'], surroundings)));
  const flow = checkFlow(pipeline, {
    types,
    modelFor: surroundings.modelFor,
    knowledge: await learnOfSource(pipeline),
  });
  return {
    indexer: [...checkIndexerMappings(pipeline), ...flow.indexer, ...cloudRefusals(pipeline)],
    skillset: [...checkSelectors(pipeline), ...flow.skillset],
  };
}
