import type { JobCounts, JobReport, JobStatus, JobSummary, SkillTally } from '../definitions/job.js';
import {
  type JobProblem,
  type JobRecord,
  type JobTarget,
  pipelineOf,
  readJobs,
  startJob,
  updateJob,
} from '../store/jobs.js';
import type { Sql, Store } from '../store/store.js';

/** What some work adds to a job's record. */
export interface Outcome {
  counts?: Partial<JobCounts>;
  problems?: JobProblem[];
}

export const NO_COUNTS: JobCounts = {
  added: 0,
  modified: 0,
  deleted: 0,
  unchanged: 0,
  skipped: 0,
  failed: 0,
  chunks: 0,
  orphans: 0,
  stale: 0,
};

export function errorAbout(id: string, message: string): JobProblem {
  return { severity: 'error', id, message };
}

export function warningAbout(id: string, message: string): JobProblem {
  return { severity: 'warning', id, message };
}

export function skippedOutcome(id: string, reason: string): Outcome {
  return { counts: { skipped: 1 }, problems: [warningAbout(id, `skipped: ${reason}`)] };
}

/** For a run that was stopped while it waited for another, and so is on no record. */
export function unstartedReport(target: JobTarget): JobReport {
  const summary = { ...NO_COUNTS, seconds: 0, skills: {}, errors: [], warnings: [] };
  return { id: 0, ...target, status: 'interrupted', startedAt: new Date().toISOString(), ...summary };
}

/** Runs one transaction, which includes `updateJob`. */
type RecordWriter = (record: JobRecord) => Promise<void>;

/** One run of a pipeline. Its record changes only in the transactions that do the work it tells of. */
export class Job {
  skills: Record<string, SkillTally> = {};
  /** As of the last commit. */
  counts: Readonly<JobCounts> = NO_COUNTS;
  /** Whether it can succeed with failed documents. Any other error fails it. */
  toleratesFailures = false;
  readonly isRehearsal: boolean = false;
  private errors = 0;
  private noted: Outcome[] = [];
  private turn: Promise<unknown> = Promise.resolve();
  private readonly startedAt = performance.now();

  readonly pipeline: string;
  /** What its own errors and warnings are about. */
  readonly name: string;

  protected constructor(
    readonly store: Store,
    readonly target: JobTarget,
    readonly id: number,
  ) {
    this.pipeline = pipelineOf(target);
    this.name = target.indexer ?? target.index;
  }

  static async start(store: Store, target: JobTarget): Promise<Job> {
    const id = await store.write((sql) => startJob(sql, target, { ...NO_COUNTS, seconds: 0, skills: {} }));
    return new Job(store, target, id);
  }

  /** Records, with the next commit, something that needs no write of its own. */
  note(outcome: Outcome): void {
    this.noted.push(outcome);
  }

  /** Does `work` and records `outcomes` in one transaction, unless another run has taken the pipeline over. */
  commit(work: (sql: Sql) => Promise<unknown>, outcomes: readonly Outcome[] = [], ending?: JobStatus): Promise<void> {
    const write: RecordWriter = (record) =>
      this.store.write(async (sql) => {
        await work(sql);
        await updateJob(sql, record);
      });
    return this.commitThrough(write, outcomes, ending);
  }

  commitThrough(write: RecordWriter, outcomes: readonly Outcome[], ending?: JobStatus): Promise<void> {
    // One at a time, as each adds to the counts of the last.
    const done = this.turn.then(() => this.commitNow(write, outcomes, ending));
    this.turn = done.catch(() => {});
    return done;
  }

  private async commitNow(write: RecordWriter, outcomes: readonly Outcome[], ending?: JobStatus): Promise<void> {
    const noted = this.noted.splice(0);
    const counts: JobCounts = { ...this.counts };
    const problems: JobProblem[] = [];
    for (const outcome of [...noted, ...outcomes]) {
      for (const name in outcome.counts)
        counts[name as keyof JobCounts] += outcome.counts[name as keyof JobCounts] ?? 0;
      for (const problem of outcome.problems ?? []) problems.push(problem);
    }
    const errors = this.errors + problems.filter(({ severity }) => severity === 'error').length;
    const isTolerable = errors <= (this.toleratesFailures ? counts.failed : 0);
    const status = ending === 'succeeded' && !isTolerable ? 'failed' : (ending ?? 'running');
    try {
      await this.save({ id: this.id, status, summary: this.summary(counts), problems }, write);
      [this.counts, this.errors] = [counts, errors];
    } catch (error) {
      this.noted = [...noted, ...this.noted];
      throw error;
    }
  }

  /** A job that ends as `succeeded` but has errors that it does not tolerate is recorded as `failed`. */
  async finish(ending: JobStatus, lastWork: (sql: Sql) => Promise<void> = async () => {}): Promise<JobReport> {
    await this.commit(lastWork, [], ending);
    return this.report();
  }

  protected save(record: JobRecord, write: RecordWriter): Promise<void> {
    return write(record);
  }

  protected async report(): Promise<JobReport> {
    return (await this.store.read((sql) => readJobs(sql, { id: this.id })))[0];
  }

  private summary(counts: JobCounts): JobSummary {
    const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;
    const skills = Object.entries(this.skills).map(([name, tally]) => [
      name,
      { ...tally, seconds: rounded(tally.seconds) },
    ]);
    return {
      ...counts,
      seconds: rounded((performance.now() - this.startedAt) / 1000),
      skills: Object.fromEntries(skills),
    };
  }
}
