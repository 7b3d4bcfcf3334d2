import { folderOfParts, type LedgerRow, readPage } from '../../store/ledger.js';
import { GONE, type Removal } from '../changes.js';
import { orphanCommit, removalCommit } from '../commit.js';
import type { Workshop } from './workshop.js';

type Sink = Pick<Workshop, 'job' | 'add'>;

export async function* partRowsOf({ job }: Sink, parent: LedgerRow): AsyncIterable<LedgerRow> {
  const folder = folderOfParts(parent.id);
  for (let after: string | undefined = ''; after !== undefined; ) {
    const from: string = after;
    const rows = await job.store.read((sql) => readPage(sql, job.pipeline, folder, from));
    yield* rows;
    after = rows.at(-1)?.name;
  }
}

/** Does nothing for a row that is not a parent's. */
export async function removeParts(shop: Sink, row: LedgerRow | undefined): Promise<void> {
  if (row?.state !== 'parent') return;
  for await (const part of partRowsOf(shop, row)) await shop.add(removalCommit(part));
}

/** For an item that the source no longer has. */
export async function settleRemoval(shop: Sink, { folder, row }: Removal, keepsOrphans: boolean): Promise<void> {
  if (row.state !== 'parent') return shop.add(keepsOrphans ? orphanCommit(folder, row) : removalCommit(row));
  // Should the run stop here and the item come back, it is read again.
  const unfinished = { ...row, fingerprint: '', definition: '', error: null };
  await shop.add({ folder, row: unfinished });
  if (!keepsOrphans) {
    await removeParts(shop, row);
    return shop.add(removalCommit(row));
  }
  for await (const part of partRowsOf(shop, row)) {
    if (part.state !== 'orphan') await shop.add(orphanCommit(folderOfParts(row.id), part));
  }
  await shop.add({ folder, row: { ...unfinished, fingerprint: GONE, parts: null } });
}
