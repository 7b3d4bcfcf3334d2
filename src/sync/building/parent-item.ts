// An item that holds many documents. Each has a ledger row named by its key, so that it may move within the item.
import { hash } from 'node:crypto';
import { messageOf } from '../../definitions/errors.js';
import { shareTurn } from '../../processes/turns.js';
import { folderOfParts, type LedgerRow, type Parts, partsOf, readNamed, readRange } from '../../store/ledger.js';
import type { Update } from '../changes.js';
import { type Commit, isInIndex, NOTHING_BUILT, orphanCommit, type RowUpdate, removalCommit } from '../commit.js';
import { errorAbout, warningAbout } from '../job.js';
import type { ItemMeter } from '../progress-meter.js';
import { SAS_TOKEN } from '../reading/blob-reader.js';
import type { PartsRead, PartsReader, SourceDocument } from '../reading/reader.js';
import type { Slot } from './document-builder.js';
import { NameSet } from './name-set.js';
import { partRowsOf, removeParts } from './parts.js';
import { slotOf, vanishedCommit } from './single-item.js';
import type { Workshop } from './workshop.js';

/** The content of a document that the source marks as deleted. */
const DELETED = 'deleted';

interface Part {
  document: SourceDocument;
  key: string;
  /** The key. A later document with the same key adds its ordinal, and so takes precedence. */
  name: string;
  subject: string;
}

export class ParentSync {
  private readonly slot: Slot;
  private readonly seen = new NameSet();
  private readonly before: Parts;
  private readonly parts: Parts = { documents: 0, skipped: 0, stale: 0, repeats: false };
  private readonly readsByName = new Map<string, boolean>();
  private folder = '';
  private ordinal = 0;
  private unchanged = 0;
  private hasFailures = false;
  /** The place of a document that could not be read. It may be any of those that were not seen. */
  private unreadable?: string;
  /** By key, the name of the last deletion marker that follows a document with that key. */
  private readonly markers = new Map<string, string>();
  private underWay = 0;
  private onIdle?: () => void;

  constructor(
    private readonly shop: Workshop,
    private readonly reader: PartsReader,
    private readonly update: Update,
  ) {
    this.slot = slotOf(update);
    this.before = partsOf(update.row);
  }

  async run(meter: ItemMeter): Promise<void> {
    const { shop, slot, before } = this;
    const { builder, freshness } = shop;
    const { item, row } = this.update;
    let parent: RowUpdate['row'] | undefined;
    try {
      const read = await this.reader.read(item, row && freshness.canKeep(row) ? before.mark : undefined);
      if ('skipReason' in read) {
        await removeParts(shop, row);
        return await shop.add(builder.skipped(slot, '', read.skipReason));
      }
      meter.enriching(
        {
          records: item.size,
          get recordsDone() {
            return read.bytesRead();
          },
        },
        item.size,
      );
      parent = await this.openRow();
      if (await this.readAll(read)) await shop.add(await this.closeRow(parent, read.outcome()));
    } catch (error) {
      const failed = builder.failed({ ...slot, row: (parent as LedgerRow | undefined) ?? row }, messageOf(error));
      // A database that cannot be read is not one failed document, which the job might tolerate.
      await shop.add(vanishedCommit(error, slot) ?? (this.reader.isWholeSource ? { ...failed, counts: {} } : failed));
    }
  }

  /** Until it is closed, the row has the next run read the item again, and in full if the definitions differ. */
  private async openRow(): Promise<RowUpdate['row']> {
    const { shop, slot } = this;
    const { row } = slot;
    const id = row?.id ?? (await shop.nextId());
    const isResumable = row?.state === 'parent' && shop.freshness.canKeep(row);
    const fresh = { ...shop.builder.rowFor(slot, 'parent', ''), id, definition: '', parts: row?.parts ?? null };
    const opened = { ...(isResumable ? row : fresh), fingerprint: '', error: null };
    this.folder = folderOfParts(id);
    await shop.add({
      folder: slot.folder,
      row: opened,
      built: NOTHING_BUILT,
      counts: { deleted: isInIndex(row) ? 1 : 0 },
    });
    return opened;
  }

  /** False if the job stopped it short. */
  private async readAll({ batches }: PartsRead): Promise<boolean> {
    try {
      for await (const batch of batches) {
        if (this.ordinal > 0 && this.shop.isStopping) return false;
        await this.readBatch(batch);
        await shareTurn();
      }
    } finally {
      if (this.underWay > 0)
        await new Promise<void>((resolve) => {
          this.onIdle = resolve;
        });
    }
    return !this.shop.builder.settings.signal.aborted;
  }

  private async readBatch(batch: readonly SourceDocument[]): Promise<void> {
    const { shop, folder } = this;
    const { job, freshness } = shop;
    const parts: Part[] = [];
    for (const document of batch) {
      const part = this.identify(document);
      if ('name' in part) parts.push(part);
      else await this.finish(part);
    }
    const names = parts.map(({ name }) => name);
    const rows =
      this.slot.row?.state === 'parent'
        ? await job.store.read((sql) => readNamed(sql, job.pipeline, folder, names))
        : [];
    const rowsByName = new Map(rows.map((row) => [row.name, row]));
    for (const { document, key, name, subject } of parts) {
      const row = rowsByName.get(name);
      if (row?.state === 'indexed') this.before.documents--;
      const slot = { folder, name, fingerprint: '', row, subject };
      if (document.deleted) {
        if (name !== key) this.markers.set(key, name);
        if (row?.content !== DELETED) await shop.add(shop.builder.deleted(slot, DELETED));
        continue;
      }
      const text = this.textOf(document);
      const content = hash('sha256', text, 'base64url').slice(0, 22);
      if (row?.content === content && row.error === null && freshness.canKeep(row)) {
        this.keep(row);
        continue;
      }
      document.characters = text.length;
      if (shop.builder.settings.executor.isInstant) {
        const saving = this.finish(shop.builder.build(slot, document, key, content) as Commit);
        if (saving) await saving;
        continue;
      }
      this.underWay++;
      await shop.admitPart(text.length, async () => {
        try {
          await this.finish(await shop.builder.build(slot, document, key, content));
        } finally {
          if (--this.underWay === 0) this.onIdle?.();
        }
      });
    }
  }

  private identify(document: SourceDocument): Part | Commit {
    const { path } = this.update.item;
    const ordinal = ++this.ordinal;
    try {
      if (document.error !== undefined) throw new Error(document.error);
      const key = this.shop.builder.settings.pipeline.mapFields(document.values);
      let name = key;
      if (!this.seen.add(key)) {
        name = `${key} ${String(ordinal).padStart(10, '0')}`;
        this.seen.add(name);
        this.parts.repeats = true;
      }
      return { document, key, name, subject: `${path}, ${document.place ?? `key ${key}`}` };
    } catch (error) {
      if (document.error !== undefined) this.unreadable ??= document.place;
      const problem = errorAbout(`${path}, ${document.place ?? `record ${ordinal}`}`, messageOf(error));
      return { untouched: true, counts: { failed: 1 }, problems: [problem] };
    }
  }

  /** All of the document that anything reads. */
  private textOf({ values }: SourceDocument): string {
    let text = '';
    for (const name in values) {
      if (!this.readsByName.has(name)) this.readsByName.set(name, name !== SAS_TOKEN && this.reader.isRead(name));
      if (!this.readsByName.get(name)) continue;
      const value = values[name];
      // Much faster than the JSON of the whole.
      text += typeof value === 'string' ? `${name}:${value.length}:${value}` : `${name}=${JSON.stringify(value)};`;
    }
    return text;
  }

  private keep(row: LedgerRow): void {
    if (row.state === 'indexed') {
      this.unchanged++;
      this.parts.documents++;
    }
    if (row.skipReason !== null) this.parts.skipped++;
    if (this.shop.freshness.countsAsStale(row)) this.parts.stale++;
  }

  private finish(commit: Commit): Promise<void> | undefined {
    if ('row' in commit && commit.row.state === 'indexed') this.parts.documents++;
    if (commit.counts?.skipped) this.parts.skipped++;
    if (commit.counts?.failed) this.hasFailures = true;
    return this.shop.addDocument(commit);
  }

  private async closeRow(opened: RowUpdate['row'], outcome: ReturnType<PartsRead['outcome']>): Promise<Commit> {
    const { shop, slot, parts, before, hasFailures } = this;
    const { complete, mark, gone } = outcome;
    if (slot.row?.state === 'parent' && (complete || before.repeats || slot.row.fingerprint === '')) {
      const seenCount = parts.documents;
      await this.settleUnseen(complete && this.unreadable === undefined, !!gone);
      if (complete && parts.documents > seenCount) {
        const message = `${parts.documents - seenCount} of its earlier documents were not found, and are kept until ${this.unreadable} can be read`;
        shop.job.note({ problems: [warningAbout(slot.subject, message)] });
      }
    } else if (!complete) {
      // What was not read is as it was.
      this.unchanged += before.documents;
      parts.documents += before.documents;
      parts.stale += slot.row && shop.freshness.isStale(slot.row) ? before.documents : before.stale;
    }
    await this.removeMarked();
    const counts = { unchanged: this.unchanged, stale: parts.stale };
    if (hasFailures) return { untouched: true, counts };
    const row = {
      ...shop.builder.rowFor(slot, 'parent', ''),
      id: opened.id,
      parts: JSON.stringify({ ...parts, mark }),
    };
    return { folder: slot.folder, row, counts };
  }

  /** A deletion marker outranks the documents before it that have its key. */
  private async removeMarked(): Promise<void> {
    const { shop, folder, markers } = this;
    if (markers.size > 0) await shop.committer.flush();
    for (const [key, name] of markers) {
      const rows = await shop.job.store.read((sql) => readRange(sql, shop.job.pipeline, folder, key, name));
      for (const row of rows.filter(({ state }) => state === 'indexed')) {
        this.parts.documents--;
        await shop.add(removalCommit(row));
      }
    }
  }

  /** `areGone`: the source does not have them. `areDeleted`: it says so itself. */
  private async settleUnseen(areGone: boolean, areDeleted: boolean): Promise<void> {
    const { shop, seen, parts } = this;
    for await (const row of partRowsOf(shop, this.slot.row as LedgerRow)) {
      if (seen.has(row.name)) continue;
      const isSuperseded = seen.has(row.name.split(' ')[0]);
      if (isSuperseded || areDeleted || (areGone && !shop.freshness.keepsOrphans)) {
        await shop.add(removalCommit(row));
      } else if (areGone) {
        if (row.state !== 'orphan') await shop.add(orphanCommit(this.folder, row));
      } else {
        this.keep(row);
        parts.repeats ||= row.name.includes(' ');
      }
    }
  }
}
