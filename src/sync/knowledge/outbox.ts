import { digestOf } from '../../definitions/digest.js';
import { addDocuments, dropDocuments, markDue } from '../../store/knowledge.js';
import type { Sql } from '../../store/store.js';
import type { Projected } from './projector.js';

/** In a commit's transaction: the `replaced` ledger ids lose what they had, and the `projected` ones get this. */
export async function replaceProjections(
  sql: Sql,
  pipeline: string,
  replaced: readonly number[],
  projected: ReadonlyMap<number, Projected[]>,
): Promise<void> {
  if (replaced.length + projected.size === 0) return;
  const dropped = await dropDocuments(sql, replaced);
  await markDue(
    sql,
    dropped.map(({ folder }) => ({ pipeline, folder })),
  );
  await addDocuments(
    sql,
    [...projected].map(([item, all]) => ({
      item,
      pipeline,
      scope: all[0].scope,
      folder: all[0].folder,
      manifest: all.map(({ place, name, content }) => [place, name, digestOf(content)]),
      payloads: all.map(({ content }) => content),
    })),
  );
}
