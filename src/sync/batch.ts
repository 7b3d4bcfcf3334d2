import { type JobRecord, updateJob } from '../store/jobs.js';
import { saveResults } from '../store/results.js';
import type { Store } from '../store/store.js';
import { applyCommits, type Commit, type JobNames } from './commit.js';

/** One transaction of a job, as plain data. */
export interface Batch {
  job: JobNames;
  record: JobRecord;
  results: [key: string, value: Uint8Array][];
  commits: Commit[];
}

export function writeBatch(store: Store, { job, record, results, commits }: Batch): Promise<void> {
  return store.write(async (sql) => {
    await updateJob(sql, record);
    await saveResults(sql, job.pipeline, results);
    await applyCommits(sql, job, commits);
  });
}
