import { hasCode, messageOf } from '../../definitions/errors.js';
import type { Update } from '../changes.js';
import type { Commit } from '../commit.js';
import { skippedOutcome } from '../job.js';
import type { Pipeline } from '../pipeline.js';
import type { ItemMeter } from '../progress-meter.js';
import type { SingleReader, SourceDocument } from '../reading/reader.js';
import type { DocumentBuilder, Slot } from './document-builder.js';

export function slotOf({ item: { folder, name, fingerprint, path }, row }: Update): Slot {
  return { folder, name, fingerprint, row, subject: path };
}

/** Its row stays as it is, since only a listing deletes. */
export function vanishedCommit(error: unknown, { subject }: Slot): Commit | undefined {
  if (!hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
  return { ...skippedOutcome(subject, 'it was moved or deleted during the run'), untouched: true };
}

/** A deleted document need not have what its key is made of. */
function keyIfAny(pipeline: Pipeline, { values }: SourceDocument): string | null {
  try {
    return pipeline.mapFields(values);
  } catch {
    return null;
  }
}

/** Takes an item that is one document to its commit. Unless it `isLate`, a slow one may give undefined instead. */
export async function buildSingle(
  builder: DocumentBuilder,
  reader: SingleReader,
  update: Update,
  isLate: boolean,
  meter: ItemMeter,
): Promise<Commit | undefined> {
  const { pipeline, freshness, signal } = builder.settings;
  const slot = slotOf(update);
  const { folder, fingerprint, row } = slot;
  let isRead = false;
  try {
    const opened = await reader.open(update.source, update.item);
    if ('skipReason' in opened) return builder.skipped(slot, '', opened.skipReason);
    isRead = true;
    const { content } = opened;
    if (row?.content === content && freshness.canKeep(row)) {
      const counts = { unchanged: 0, stale: 0 };
      freshness.countKept(row, counts);
      const outcome = row.skipReason ? skippedOutcome(slot.subject, row.skipReason) : { counts };
      return { ...outcome, folder, row: { ...row, fingerprint, error: null } };
    }
    signal.throwIfAborted();
    const document = await opened.parse(isLate);
    if (!document) return undefined;
    if ('skipReason' in document) return builder.skipped(slot, content, document.skipReason);
    if (document.deleted) return builder.deleted(slot, content, keyIfAny(pipeline, document));
    const key = pipeline.mapFields(document.values);
    return await builder.build(slot, document, key, content, (advance) =>
      meter.enriching(advance, document.characters ?? 0),
    );
  } catch (error) {
    return (!isRead && vanishedCommit(error, slot)) || builder.failed(slot, messageOf(error));
  }
}
