import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../definitions/errors.js';
import type { JobReport } from '../definitions/job.js';
import { readJobs } from '../store/jobs.js';
import { sweepResults } from '../store/results.js';
import type { Lock, Store } from '../store/store.js';
import { errorAbout, Job, unstartedReport } from './job.js';

const LOCK_POLL_MS = 50;

export interface JobControls {
  /** Stops the job. Finished documents and computed results are kept, and the report says `interrupted`. */
  signal?: AbortSignal;
  /** Receives things that a person would want to know at once, such as which model was chosen. */
  onNotice?: (message: string) => void;
}

/** `work` says whether the cache may now be swept: not if documents may still turn up that need its results. */
export async function runJob(
  store: Store,
  pipeline: string,
  controls: JobControls,
  work: (job: Job) => Promise<{ sweep: boolean }>,
): Promise<JobReport> {
  const lock = await waitForLock(store, pipeline, controls);
  if (!lock) return unstartedReport(pipeline);
  try {
    const job = await Job.start(store, pipeline);
    let sweep = false;
    try {
      ({ sweep } = await work(job));
    } catch (error) {
      if (!controls.signal?.aborted) job.note({ problems: [errorAbout(pipeline, messageOf(error))] });
    }
    if (controls.signal?.aborted) return await job.finish('interrupted');
    return await job.finish('succeeded', sweep ? (sql) => sweepResults(sql, pipeline) : undefined);
  } finally {
    lock.release();
  }
}

/** Undefined if the signal aborts first. */
async function waitForLock(
  store: Store,
  pipeline: string,
  { signal, onNotice }: JobControls,
): Promise<Lock | undefined> {
  for (let attempt = 0; ; attempt++) {
    const lock = await store.tryLock(pipeline);
    if (lock || signal?.aborted) return lock;
    // The first miss may be no more than a look by `listJobs`.
    if (attempt === 1) onNotice?.(`Waiting for another run on index "${pipeline}" to end.`);
    await sleep(LOCK_POLL_MS);
  }
}

/** Newest first. A job whose process died is still on record as running; its free lock gives it away. */
export async function listJobs(store: Store, only: { id?: number; pipeline?: string }): Promise<JobReport[]> {
  const jobs = await store.read((sql) => readJobs(sql, only));
  for (const [at, { id, index, status }] of jobs.entries()) {
    const lock = status === 'running' && (await store.tryLock(index));
    if (!lock) continue;
    const [latest] = await store.read((sql) => readJobs(sql, { id })).finally(() => lock.release());
    jobs[at] = latest.status === 'running' ? { ...latest, status: 'interrupted' } : latest;
  }
  return jobs;
}
