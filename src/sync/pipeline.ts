import { CRACKER_VERSION } from '../crack/cracker.js';
import { digestOf } from '../definitions/digest.js';
import type { IndexDefinition } from '../definitions/index-definition.js';
import type { SkillType } from '../definitions/skill.js';
import type { SkillsetDefinition } from '../definitions/skillset.js';
import { planSkills, type Step } from '../enrich/planner.js';
import { compileProjection, type Projection } from './projection.js';

export interface PipelineDefinition {
  skillset: SkillsetDefinition;
  index: IndexDefinition;
}

export interface Pipeline {
  index: IndexDefinition;
  plan: Step[];
  project: Projection;
  /** Names all that decides a document's entries besides its path and bytes. The ledger records it. */
  digest: string;
}

/** Checks the definitions. It loads no model and starts no process. */
export function compilePipeline<Services>(
  { skillset, index }: PipelineDefinition,
  skillTypes: readonly SkillType<Services>[],
  services: Services,
): Pipeline {
  const plan = planSkills(skillset.skills, skillTypes, services);
  const { selectors } = skillset.indexProjections;
  const digest = digestOf([CRACKER_VERSION, plan.map(({ signature, wiring }) => [signature, wiring]), selectors]);
  return { index, plan, project: compileProjection(selectors, index), digest };
}
