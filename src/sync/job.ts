import { GristmillError } from '../definitions/errors.js';
import type { JobCounts, JobReport, JobStatus, JobSummary, SkillTally } from '../definitions/job.js';
import { addProblems, type JobProblem, readJobs, startJob, updateJob } from '../store/jobs.js';
import type { Sql, Store } from '../store/store.js';

/** What some work adds to a job's record. */
export interface Outcome {
  counts?: Partial<JobCounts>;
  problems?: JobProblem[];
}

const NO_COUNTS: JobCounts = { added: 0, modified: 0, deleted: 0, unchanged: 0, skipped: 0, failed: 0, chunks: 0 };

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
export function unstartedReport(index: string): JobReport {
  const summary = { ...NO_COUNTS, seconds: 0, skills: {}, errors: [], warnings: [] };
  return { id: 0, index, status: 'interrupted', startedAt: new Date().toISOString(), ...summary };
}

/** One run of a pipeline. Its record changes only in the transactions that do the work it tells of. */
export class Job {
  skills: Record<string, SkillTally> = {};
  /** As of the last commit. */
  counts: Readonly<JobCounts> = NO_COUNTS;
  private hasErrors = false;
  private noted: Outcome[] = [];
  private readonly startedAt = performance.now();

  private constructor(
    readonly store: Store,
    readonly pipeline: string,
    readonly id: number,
  ) {}

  static async start(store: Store, pipeline: string): Promise<Job> {
    const id = await store.write((sql) => startJob(sql, pipeline, { ...NO_COUNTS, seconds: 0, skills: {} }));
    return new Job(store, pipeline, id);
  }

  /** Records, with the next commit, something that needs no write of its own. */
  note(outcome: Outcome): void {
    this.noted.push(outcome);
  }

  /** Does `work` and records `outcomes` in one transaction, unless another run has taken the pipeline over. */
  async commit<Result>(
    work: (sql: Sql) => Promise<Result>,
    outcomes: readonly Outcome[] = [],
    ending?: JobStatus,
  ): Promise<Result> {
    const noted = this.noted.splice(0);
    const counts: JobCounts = { ...this.counts };
    const all = [...noted, ...outcomes];
    for (const outcome of all) {
      for (const [name, count] of Object.entries(outcome.counts ?? {})) counts[name as keyof JobCounts] += count;
    }
    const problems = all.flatMap((outcome) => outcome.problems ?? []);
    const hasErrors = this.hasErrors || problems.some(({ severity }) => severity === 'error');
    const status = ending === 'succeeded' && hasErrors ? 'failed' : (ending ?? 'running');
    try {
      const result = await this.store.write(async (sql) => {
        const value = await work(sql);
        if (!(await updateJob(sql, this.id, status, this.summary(counts)))) {
          throw new GristmillError('superseded', `Another run took over from job ${this.id}`);
        }
        await addProblems(sql, this.id, problems);
        return value;
      });
      [this.counts, this.hasErrors] = [counts, hasErrors];
      return result;
    } catch (error) {
      this.noted = [...noted, ...this.noted];
      throw error;
    }
  }

  /** A job that ends as `succeeded` but has errors is recorded as `failed`. */
  async finish(ending: JobStatus, lastWork: (sql: Sql) => Promise<void> = async () => {}): Promise<JobReport> {
    await this.commit(lastWork, [], ending);
    const [report] = await this.store.read((sql) => readJobs(sql, { id: this.id }));
    return report;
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
