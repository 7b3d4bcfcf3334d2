import type { Source } from '../sources/source.js';
import { type Change, compare } from './changes.js';
import type { Freshness } from './freshness.js';
import type { Job } from './job.js';

/** Past this many changes, listing again costs less than the memory to hold them. */
const MAX_HELD = 20_000;

export interface Survey {
  removals: number;
  /** Of the items to update. */
  count: number;
  bytes: number;
  changes: Iterable<Change> | AsyncIterable<Change>;
}

/** Finds out how much work there is before any is done, and notes in the job all that needs none. */
export async function survey(
  job: Job,
  sources: readonly Source[],
  freshness: Freshness,
  signal: AbortSignal,
): Promise<Survey> {
  let held: Change[] | undefined = [];
  const totals = { removals: 0, count: 0, bytes: 0 };
  for (const source of sources) {
    for await (const { changes, settled } of compare(job, source, freshness)) {
      signal.throwIfAborted();
      for (const outcome of settled) job.note(outcome);
      for (const change of changes) {
        if (held && held.push(change) > MAX_HELD) held = undefined;
        totals[change.kind === 'removal' ? 'removals' : 'count']++;
        if (change.kind === 'update') totals.bytes += change.item.size;
      }
    }
  }
  return { ...totals, changes: held?.sort((a, b) => turnOf(a) - turnOf(b)) ?? listAgain(job, sources, freshness) };
}

/** Removals first; then all but the large, so that most is searchable early; what failed before goes last. */
function turnOf(change: Change): number {
  if (change.kind === 'removal') return 0;
  if (change.row?.error) return 3;
  return change.item.size < 1_000_000 ? 1 : 2;
}

async function* listAgain(job: Job, sources: readonly Source[], freshness: Freshness): AsyncIterable<Change> {
  for (const source of sources) for await (const { changes } of compare(job, source, freshness)) yield* changes;
}
