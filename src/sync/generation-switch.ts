import { dropGeneration, type Generation, listGenerations, updateGeneration } from '../store/generations.js';
import { indexerOf, type JobProblem } from '../store/jobs.js';
import { listLeftBehind } from '../store/ledger.js';
import { applyCommits } from './commit.js';
import { errorAbout, type Job, warningAbout } from './job.js';

type LeftBehind = Awaited<ReturnType<typeof listLeftBehind>>;

/**
 * Makes a building generation the active one, if it has every document but orphans, which cannot be built again.
 * In a plan, it may not exist yet.
 */
export async function switchIfComplete(job: Job, index: string, building: Generation | undefined): Promise<void> {
  if (job.isRehearsal || !building) {
    const left = await job.store.read(async (sql) => {
      const [active] = await listGenerations(sql, index);
      return active ? listLeftBehind(sql, active.id, building?.id ?? 0) : [];
    });
    return noteLoss(
      job,
      index,
      left.filter(({ state }) => state === 'orphan'),
    );
  }
  await job.commit(async (sql) => {
    const [active] = await listGenerations(sql, index);
    const left = await listLeftBehind(sql, active.id, building.id);
    const missing = left.filter(({ state }) => state !== 'orphan');
    if (missing.length > 0) return job.note({ problems: explain(job, index, missing) });
    await dropGeneration(sql, active.id);
    await updateGeneration(sql, { ...building, state: 'active' });
    for (const [pipeline, ids] of idsByPipeline(left)) {
      await applyCommits(
        sql,
        { id: job.id, name: job.name, pipeline },
        ids.map((removed) => ({ removed })),
      );
    }
    noteLoss(job, index, left);
  });
}

function idsByPipeline(documents: LeftBehind): Map<string, number[]> {
  const ids = new Map(documents.map(({ pipeline }): [string, number[]] => [pipeline, []]));
  for (const { pipeline, id } of documents) ids.get(pipeline)?.push(id);
  return ids;
}

function noteLoss(job: Job, index: string, orphans: LeftBehind): void {
  if (orphans.length === 0) return;
  const own = orphans.filter(({ pipeline }) => pipeline === job.pipeline).length;
  const message = `index "${index}" is built anew, without the ${orphans.length} of its documents that no source has`;
  job.note({ counts: { deleted: orphans.length, orphans: -own }, problems: [warningAbout(job.name, message)] });
}

function explain(job: Job, index: string, missing: LeftBehind): JobProblem[] {
  return [...idsByPipeline(missing)].map(([pipeline, { length }]) => {
    const finding = `searches still use the old copy of index "${index}", as ${length} of the documents`;
    return pipeline === job.pipeline
      ? errorAbout(job.name, `${finding} could not be rebuilt for the new one. Mend or remove them, and run again.`)
      : warningAbout(
          job.name,
          `${finding} wait for a run of indexer "${indexerOf(pipeline)}" with the same fields and embedding models`,
        );
  });
}
