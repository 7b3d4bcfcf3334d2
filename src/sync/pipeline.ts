import { CRACKER_VERSION } from '../crack/cracker.js';
import { digestOf } from '../definitions/digest.js';
import type { IndexDefinition } from '../definitions/index-definition.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { type PlanSettings, planSkills, type Step } from '../enrich/planner.js';
import type { SkillServices } from '../skills/services.js';
import type { Projector } from './knowledge/projector.js';
import { compileEntries, type EntryMaker } from './mapping/entries.js';
import { compileFieldMappings, type FieldMapper } from './mapping/field-mappings.js';
import { withVectorModels } from './mapping/vector-fields.js';

/** All that happens to a document once it is read. */
export interface Pipeline {
  indexes: IndexDefinition[];
  mapFields: FieldMapper;
  plan: Step[];
  project?: Projector;
  makeEntries: EntryMaker;
  /** Names all that decides what a document becomes, besides its content. The ledger records it. */
  digest: string;
}

/** `surroundings` is whatever else belongs in the digest. */
export async function compilePipeline(
  definition: Omit<PipelineDefinition, 'dataSource'>,
  settings: PlanSettings<SkillServices>,
  surroundings?: unknown,
): Promise<Pipeline> {
  const { indexer, skillset } = definition;
  const { skills = [], indexProjections, knowledgeStore } = skillset ?? {};
  const plan = await planSkills(skills, settings);
  const indexes = definition.indexes.map((index) => withVectorModels(index, definition, plan));
  const { configuration, base64EncodeKeys } = indexer.parameters;
  return {
    indexes,
    mapFields: compileFieldMappings(indexer, indexes[0]),
    plan,
    project:
      knowledgeStore &&
      (await import('./knowledge/projector.js')).compileProjector(
        knowledgeStore,
        `${skillset?.name} ${indexer.targetIndexName}`,
      ),
    makeEntries: compileEntries(indexer, indexProjections, indexes),
    digest: digestOf([
      [CRACKER_VERSION, configuration, base64EncodeKeys, indexer.fieldMappings, indexer.outputFieldMappings],
      plan.map(({ signature, wiring }) => signature + wiring).sort(),
      [indexProjections, knowledgeStore?.projections, knowledgeStore?.parameters],
      indexes.map(({ fields }) => fields.map(({ name, retrievable, dimensions }) => [name, dimensions && retrievable])),
      surroundings,
    ]),
  };
}
