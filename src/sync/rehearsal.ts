import type { JobReport } from '../definitions/job.js';
import type { JobRecord, JobTarget } from '../store/jobs.js';
import type { Store } from '../store/store.js';
import { Job, unstartedReport } from './job.js';

/** A job that counts what it would do, and writes nothing. */
export class Rehearsal extends Job {
  override readonly isRehearsal: boolean = true;
  private readonly latest: JobReport;

  constructor(store: Store, target: JobTarget) {
    super(store, target, 0);
    this.latest = unstartedReport(target);
  }

  protected override async save({ status, summary, problems }: JobRecord): Promise<void> {
    Object.assign(this.latest, summary, { status });
    for (const { severity, ...problem } of problems)
      this.latest[severity === 'error' ? 'errors' : 'warnings'].push(problem);
  }

  protected override async report(): Promise<JobReport> {
    return this.latest;
  }
}
