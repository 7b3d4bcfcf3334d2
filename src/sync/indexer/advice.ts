import type { PipelineDefinition } from '../../definitions/pipeline.js';
import { findIndexesOf } from '../../store/entries.js';
import { listRepeatedKeys } from '../../store/ledger.js';
import { type Job, warningAbout } from '../job.js';

/** After a run that built something: warns of entries that its user would not expect to be there. */
export async function adviseOn(job: Job, { indexes, skillset }: PipelineDefinition): Promise<void> {
  if (job.counts.added + job.counts.modified === 0) return;
  const messages = await job.store.read(async (sql) => {
    const former = await findIndexesOf(
      sql,
      job.pipeline,
      indexes.map(({ name }) => name),
    );
    const repeated = skillset?.indexProjections?.selectors.length ? await listRepeatedKeys(sql, job.pipeline) : [];
    return [
      ...former.map(
        (name) =>
          `index "${name}" has entries from when this indexer filled it. Deletions reach them, and edits do not`,
      ),
      ...repeated.map(
        (key) => `several documents have the key "${key}", and the entries projected from each are indexed`,
      ),
    ];
  });
  job.note({ problems: messages.map((message) => warningAbout(job.name, message)) });
}
