import type { SegmentRow } from '../../store/segments.js';

const MERGE_WIDTH = 10;
/** Smaller segments count as this size, so that they merge freely. */
const FLOOR_SIZE = 100;
/** Bounds the time and memory of one merge. */
const MAX_MERGED_SIZE = 400_000;
const MAX_DELETED_SHARE = 0.3;

/**
 * The next segments to rewrite as one, if any. They are neighbours, which keeps entries in order, and none is
 * more than a third of the result, so that an entry is rewritten only a logarithmic number of times.
 */
export function nextMerge(segments: readonly SegmentRow[]): SegmentRow[] | undefined {
  for (let start = segments.length - MERGE_WIDTH; start >= 0; start--) {
    const run = segments.slice(start, start + MERGE_WIDTH);
    const sizes = run.map((segment) => Math.max(segment.live, FLOOR_SIZE));
    const total = sizes.reduce((sum, size) => sum + size);
    if (total <= MAX_MERGED_SIZE && Math.max(...sizes) * 3 <= total) return run;
  }
  const worn = segments.find(({ size, live }) => size - live > size * MAX_DELETED_SHARE);
  return worn && [worn];
}
