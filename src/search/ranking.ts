import type { Sql } from '../store/store.js';
import type { IndexView } from './index-view.js';

/** In an array of scores by slot, marks an entry that is not a result. */
export const NO_MATCH = Number.NEGATIVE_INFINITY;

/** The `rank`-th highest score, counting from 1, or the lowest if there are fewer results. */
export function scoreAtRank(scores: Float64Array, rank: number): number {
  // Keeps the scores above a rising floor, and cuts them back whenever they fill the buffer.
  const kept = new Float64Array(Math.min(scores.length + 1, rank * 2 + 64));
  let count = 0;
  let floor = NO_MATCH;
  const cutBack = (): void => {
    const dropped = Math.max(0, count - rank);
    kept.subarray(0, count).sort().copyWithin(0, dropped);
    count -= dropped;
    if (count > 0) floor = kept[0];
  };
  for (let slot = 0; slot < scores.length; slot++) {
    if (scores[slot] <= floor) continue;
    kept[count++] = scores[slot];
    if (count === kept.length) cutBack();
  }
  cutBack();
  return floor;
}

/** The slots of the `count` best results and of all that tie with the last, unordered. */
export function slotsAtTop(scores: Float64Array, count: number): number[] {
  const lowest = scoreAtRank(scores, count);
  const slots: number[] = [];
  if (lowest === NO_MATCH) return slots;
  for (let slot = 0; slot < scores.length; slot++) if (scores[slot] >= lowest) slots.push(slot);
  return slots;
}

/** The slots of the `top` best results, best first. Ties break by key. */
export async function rank(sql: Sql, view: IndexView, scores: Float64Array, top: number): Promise<number[]> {
  const slots = slotsAtTop(scores, top);
  const counts = new Map<number, number>();
  for (const slot of slots) counts.set(scores[slot], (counts.get(scores[slot]) ?? 0) + 1);
  const isTied = (slot: number): boolean => counts.get(scores[slot]) !== 1;

  type Result = { slot: number; key: string };
  const order = (a: Result, b: Result): number => scores[b.slot] - scores[a.slot] || (a.key < b.key ? -1 : 1);
  let best = slots.filter((slot) => !isTied(slot)).map((slot): Result => ({ slot, key: '' }));
  // Millions may tie, as all do for `*`, so only the keys of the best so far are held.
  let last: Result | undefined;
  await view.visitKeys(sql, slots.filter(isTied), (slot, key) => {
    if ((last && order({ slot, key }, last) > 0) || best.push({ slot, key }) <= top * 2) return;
    best = best.sort(order).slice(0, top);
    last = best.at(-1);
  });
  return best
    .sort(order)
    .slice(0, top)
    .map(({ slot }) => slot);
}
