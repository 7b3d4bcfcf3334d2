import { GristmillError } from '../../definitions/errors.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import { graphOf } from '../../enrich/skill-graph.js';
import { pipelineOf } from '../../store/jobs.js';
import { findDocuments, resetDocuments, resetRows, resetSkills } from '../../store/resets.js';
import type { Sql, Store } from '../../store/store.js';
import { type JobControls, whileLocked } from '../run-job.js';
import { targetOf } from './run.js';

/** With neither, everything is reset. */
export interface ResetScope {
  /** Keys, as the index has them. */
  documents?: readonly string[];
  /** Names. The skills that depend on these are reset too. */
  skills?: readonly string[];
}

export interface ResetReport {
  indexer: string;
  /** Those whose results will not be used again. */
  skills: string[];
  /** The keys that were found, or `all`. */
  documents: string[] | 'all';
}

/** Has the next run do work again. It changes nothing in the index. */
export async function resetIndexer(
  store: Store,
  definition: PipelineDefinition,
  scope: ResetScope & JobControls,
): Promise<ResetReport> {
  const { documents = [], skills: named = [] } = scope;
  const target = targetOf(definition);
  const pipeline = pipelineOf(target);
  const isWhole = documents.length + named.length === 0;
  const skills = isWhole
    ? (definition.skillset?.skills ?? []).map(({ name }) => name)
    : withDependants(definition, named);
  async function reset(sql: Sql): Promise<ResetReport> {
    const found = await findDocuments(sql, pipeline, documents);
    await resetDocuments(
      sql,
      found.map(({ id }) => id),
    );
    await resetSkills(sql, pipeline, skills);
    const isAll = isWhole || skills.length > 0;
    if (isAll) await resetRows(sql, pipeline);
    const keys = [...new Set(found.map(({ key }) => key))];
    return { indexer: definition.indexer.name, skills, documents: isAll && documents.length === 0 ? 'all' : keys };
  }
  const report = await whileLocked(store, target, scope, () => store.write(reset));
  if (!report) throw new GristmillError('unavailable', 'The reset was stopped while it waited for a run');
  return report;
}

function withDependants({ skillset }: PipelineDefinition, named: readonly string[]): string[] {
  const affected = new Set<string>();
  for (const { skill, needs } of graphOf(skillset?.skills ?? []).ordered) {
    if (named.includes(skill.name) || needs.some((needed) => affected.has(needed.skill.name))) affected.add(skill.name);
  }
  return [...affected];
}
