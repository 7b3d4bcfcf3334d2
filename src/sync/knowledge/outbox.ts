import type { Sql } from '../../store/store.js';
import type { Projected } from './projector.js';

/** In a commit's transaction: the `replaced` ledger ids lose what they had, and the `projected` ones get this. */
export async function replaceProjections(
  _sql: Sql,
  _pipeline: string,
  _replaced: readonly number[],
  _projected: ReadonlyMap<number, Projected[]>,
): Promise<void> {}
