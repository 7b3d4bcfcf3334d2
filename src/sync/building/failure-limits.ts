import type { IndexerDefinition } from '../../definitions/indexer.js';

const UNLIMITED = -1;
/** Past a limit, documents under way are finished, unless this many of them fail too. */
const FAILURES_PAST_LIMIT = 10;

/** An indexer's limits on failed documents. A batch is so many documents in the order in which they finish. */
export class FailureLimits {
  private finished = 0;
  private failed = 0;
  private failedInBatch = 0;
  private failedPastLimit = 0;
  private readonly halt = new AbortController();
  /** Aborts when no skill should be called any more. */
  readonly signal: AbortSignal = this.halt.signal;
  /** Once a limit is passed, says which. */
  passed?: string;

  constructor(
    private readonly parameters: Omit<IndexerDefinition['parameters'], 'configuration'>,
    private readonly defaultBatchSize: number,
  ) {}

  count(isFailure: boolean): void {
    const { batchSize = this.defaultBatchSize, maxFailedItems = 0 } = this.parameters;
    const { maxFailedItemsPerBatch = maxFailedItems } = this.parameters;
    if (this.finished++ % batchSize === 0) this.failedInBatch = 0;
    if (!isFailure) return;
    if (this.passed && ++this.failedPastLimit === FAILURES_PAST_LIMIT) {
      this.halt.abort(new Error('not called, as too many documents had failed'));
    }
    const exceeds = (count: number, limit: number): boolean => limit !== UNLIMITED && count > limit;
    if (exceeds(++this.failed, maxFailedItems)) this.passed ??= `maxFailedItems (${maxFailedItems})`;
    if (exceeds(++this.failedInBatch, maxFailedItemsPerBatch)) {
      this.passed ??= `maxFailedItemsPerBatch (${maxFailedItemsPerBatch})`;
    }
  }
}
