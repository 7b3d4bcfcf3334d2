import { listOrphans, listSuperseded } from '../store/ledger.js';
import { applyCommits } from './commit.js';
import type { Job } from './job.js';

const REMOVALS_PER_COMMIT = 4000;

/** At the end of an indexer's job: removes the orphans that are not to be kept, and counts the rest. */
export async function settleOrphans(job: Job, areKept: boolean): Promise<void> {
  const { store, pipeline, counts } = job;
  const all = await store.read((sql) => listOrphans(sql, pipeline));
  if (job.isRehearsal) return job.note({ counts: { orphans: areKept ? all.length : 0 } });
  let going: number[] = [];
  // A document that came back and failed is still on record as an orphan.
  if (!areKept && counts.failed === 0) going = all;
  else if (all.length > 0) going = await store.read((sql) => listSuperseded(sql, pipeline));
  for (let start = 0; start < going.length; start += REMOVALS_PER_COMMIT) {
    const commits = going
      .slice(start, start + REMOVALS_PER_COMMIT)
      .map((removed) => ({ removed, counts: { deleted: areKept ? 0 : 1 } }));
    await job.commit((sql) => applyCommits(sql, job, commits), commits);
  }
  job.note({ counts: { orphans: all.length - going.length - counts.orphans } });
}
