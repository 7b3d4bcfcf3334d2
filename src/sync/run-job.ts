import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../definitions/errors.js';
import type { JobReport } from '../definitions/job.js';
import { type JobTarget, pipelineOf, readJobs } from '../store/jobs.js';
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
  target: JobTarget,
  controls: JobControls,
  work: (job: Job) => Promise<{ sweep: boolean }>,
): Promise<JobReport> {
  const report = await whileLocked(store, target, controls, async () => {
    const job = await Job.start(store, target);
    let sweep = false;
    try {
      ({ sweep } = await work(job));
    } catch (error) {
      if (!controls.signal?.aborted) job.note({ problems: [errorAbout(job.name, messageOf(error))] });
    }
    if (controls.signal?.aborted) return await job.finish('interrupted');
    return await job.finish('succeeded', sweep ? (sql) => sweepResults(sql, job.pipeline) : undefined);
  });
  return report ?? unstartedReport(target);
}

/** Waits until nothing else works on the pipeline. Undefined if the signal aborts first. */
export async function whileLocked<Result>(
  store: Store,
  target: JobTarget,
  controls: JobControls,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  const lock = await waitForLock(store, target, controls);
  return lock && work().finally(() => lock.release());
}

async function waitForLock(
  store: Store,
  target: JobTarget,
  { signal, onNotice }: JobControls,
): Promise<Lock | undefined> {
  for (let attempt = 0; ; attempt++) {
    const lock = await store.tryLock(pipelineOf(target));
    if (lock || signal?.aborted) return lock;
    // The first miss may be no more than a look by `listJobs`.
    if (attempt === 1) onNotice?.(`Waiting for another run on index "${target.index}" to end.`);
    await sleep(LOCK_POLL_MS);
  }
}

/** Newest first. A job whose process died is still on record as running; its free lock gives it away. */
export async function listJobs(store: Store, only: { id?: number; index?: string }): Promise<JobReport[]> {
  const jobs = await store.read((sql) => readJobs(sql, only));
  for (const [at, job] of jobs.entries()) {
    const { id, status } = job;
    const lock = status === 'running' && (await store.tryLock(pipelineOf(job)));
    if (!lock) continue;
    const [latest] = await store.read((sql) => readJobs(sql, { id })).finally(() => lock.release());
    jobs[at] = latest.status === 'running' ? { ...latest, status: 'interrupted' } : latest;
  }
  return jobs;
}
