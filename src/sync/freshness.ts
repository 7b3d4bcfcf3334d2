import type { JobCounts } from '../definitions/job.js';
import { type LedgerRow, partsOf } from '../store/ledger.js';

interface Standard {
  /** As the ledger records them. */
  generations: string;
  /** The pipeline's digest, then those of any others whose work is as good. */
  definitions: readonly string[];
  /** Work done under other definitions stands until a reset, since redoing it may cost money. */
  keepsStale: boolean;
  /** Documents that are gone from the source stay in the index. */
  keepsOrphans: boolean;
}

/** Says whether what the ledger has of an unchanged item is good enough for a job. */
export class Freshness {
  readonly generations: string;
  readonly definition: string;
  readonly keepsOrphans: boolean;

  constructor(private readonly standard: Standard) {
    this.generations = standard.generations;
    this.definition = standard.definitions[0];
    this.keepsOrphans = standard.keepsOrphans;
  }

  canKeep(row: LedgerRow): boolean {
    const { keepsStale } = this.standard;
    if (row.generations !== this.generations || row.definition === '') return false;
    return keepsStale || !(this.isStale(row) || (row.state === 'parent' && partsOf(row).stale > 0));
  }

  isStale(row: LedgerRow): boolean {
    return !this.standard.definitions.includes(row.definition);
  }

  /** A document that gave nothing under other definitions may give something under these. */
  countsAsStale(row: LedgerRow): boolean {
    return (row.state === 'indexed' || row.skipReason !== null) && this.isStale(row);
  }

  /** Adds the documents of a row that is kept. */
  countKept(row: LedgerRow, counts: Pick<JobCounts, 'unchanged' | 'stale'>): void {
    if (row.state === 'parent') {
      const { documents, skipped, stale } = partsOf(row);
      counts.unchanged += documents;
      counts.stale += this.isStale(row) ? documents + skipped : stale;
    } else {
      if (row.state === 'indexed') counts.unchanged++;
      if (this.countsAsStale(row)) counts.stale++;
    }
  }
}
