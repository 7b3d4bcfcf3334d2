import { RepeatedWarnings } from '../../building/repeated-warnings.js';
import { errorAbout, type Job } from '../../job.js';
import type { Parcel, Remarks } from '../destination.js';
import type { Settlement, Write } from './settlement.js';

const REFUSALS_NAMED = 20;

/** Tells the job what a delivery could not do, or did otherwise. */
export class DeliveryReport implements Remarks {
  private readonly warnings = new RepeatedWarnings();
  private refusals = 0;
  private missing = 0;

  constructor(private readonly job: Job) {}

  refuse(parcel: Parcel, reason: string): void {
    (parcel as Write).isRefused = true;
    if (++this.refusals <= REFUSALS_NAMED) this.fail(`key ${parcel.folder}`, reason);
  }

  warn({ folder }: { folder: string }, message: string): void {
    const problems = this.warnings.about(`key ${folder}`, [], [`knowledge store: ${message}`]);
    if (problems.length > 0) this.job.note({ problems });
  }

  add(settlement: Settlement): void {
    for (const { pipeline } of settlement.missing) if (pipeline === this.job.pipeline) this.missing++;
    if (settlement.hasImageClash) {
      this.warn(settlement, 'documents of several indexes have this key, and it has the images of one of them');
    }
  }

  close(): void {
    const { job, refusals, missing } = this;
    job.note({ problems: this.warnings.rest(job.name) });
    if (refusals > REFUSALS_NAMED) this.fail(job.name, `${refusals - REFUSALS_NAMED} more rows or blobs were refused`);
    if (missing === 0) return;
    const advice = 'Run again. If they stay missing, "gristmill reset" has the next run project every document';
    this.fail(job.name, `the projections of ${missing} of the documents are missing from it. ${advice}`);
  }

  private fail(subject: string, message: string): void {
    this.job.note({ problems: [errorAbout(subject, `knowledge store: ${message}`)] });
  }
}
