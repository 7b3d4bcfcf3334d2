import type { Cracker } from '../crack/cracker.js';
import { digestOf } from '../definitions/digest.js';
import { hasCode, messageOf } from '../definitions/errors.js';
import type { Entry } from '../definitions/index-definition.js';
import { Enrichment, type Executor } from '../enrich/executor.js';
import type { IsCurrent, Update } from './changes.js';
import type { Commit, ItemUpdate } from './commit.js';
import { documentKeyOf, documentTree } from './document-tree.js';
import { readForCracking } from './item-reader.js';
import { errorAbout, skippedOutcome, warningAbout } from './job.js';
import type { Pipeline } from './pipeline.js';

export interface BuildSettings {
  pipeline: Pipeline;
  generation: number;
  isCurrent: IsCurrent;
  cracker: Cracker;
  executor: Executor;
  maxFileBytes: number;
  signal: AbortSignal;
}

/** Told when an item's text is known and its skills start. */
export type EnrichmentObserver = (enrichment: Enrichment, characters: number) => void;

/** Takes one item from its source to a commit. It writes nothing, and a bad item gives a commit that says so. */
export class ItemBuilder {
  constructor(private readonly settings: BuildSettings) {}

  /** Without `withOcr`, an item that needs OCR is left for later and gives undefined. */
  async build(update: Update, withOcr: boolean, observe: EnrichmentObserver): Promise<Commit | undefined> {
    const { pipeline, isCurrent, cracker, executor, maxFileBytes, signal } = this.settings;
    const { source, item, row } = update;
    let content = '';
    try {
      const bytes = await readForCracking(source, item, maxFileBytes);
      content = digestOf(bytes);
      if (row?.content === content && isCurrent(row)) {
        const outcome = row.skipReason ? skippedOutcome(item.path, row.skipReason) : { counts: { unchanged: 1 } };
        return { ...outcome, folder: item.folder, row: { ...row, fingerprint: item.fingerprint, error: null } };
      }
      signal.throwIfAborted();
      const cracked = await cracker.crack({ name: item.name, bytes, images: withOcr ? 'forOcr' : 'none' });
      if (cracked.needsOcr && !withOcr) return undefined;

      const key = documentKeyOf(item.path);
      const enrichment = new Enrichment(documentTree(item, key, cracked));
      observe(enrichment, cracked.content.length);
      await executor.enrich(enrichment);
      const resultKeys = [...enrichment.resultKeys];
      if (enrichment.error) return { ...this.failed(update, enrichment.error), resultKeys };

      const entries = pipeline.project(enrichment.tree, key);
      const commit =
        entries.length > 0
          ? this.indexed(update, content, entries)
          : this.skipped(update, content, 'no text was found in it');
      const warnings = [...cracked.warnings, ...enrichment.warnings].map((message) => warningAbout(item.path, message));
      return { ...commit, resultKeys, problems: [...(commit.problems ?? []), ...warnings] };
    } catch (error) {
      // Its row stays as it is, since only a listing deletes.
      if (!content && hasCode(error, 'ENOENT', 'ENOTDIR')) {
        return { ...skippedOutcome(item.path, 'it was moved or deleted during the run'), untouched: true };
      }
      if (hasCode(error, 'unsupported', 'empty')) return this.skipped(update, content, messageOf(error));
      return this.failed(update, messageOf(error));
    }
  }

  private indexed(update: Update, content: string, entries: Entry[]): Commit {
    const counts = { [update.row?.state === 'indexed' ? 'modified' : 'added']: 1, chunks: entries.length };
    return { folder: update.item.folder, row: this.rowFor(update, { state: 'indexed', content }), entries, counts };
  }

  /** The item is sound but has nothing to index, so any older version goes. */
  private skipped(update: Update, content: string, skipReason: string): Commit {
    const row = this.rowFor(update, { state: 'skipped', content, skipReason });
    const reason = update.row?.state === 'indexed' ? `${skipReason}, so its earlier version was removed` : skipReason;
    return { ...skippedOutcome(update.item.path, reason), folder: update.item.folder, row, entries: [] };
  }

  /** Any older version stays, and its row goes on describing it. */
  private failed(update: Update, error: string): Commit & ItemUpdate {
    const { item, row } = update;
    const unfinished = { ...(row ?? this.rowFor(update, {})), fingerprint: '' };
    // Stopping makes the work under way fail, through no fault of the document. Its row holds on to its results.
    if (this.settings.signal.aborted) return { folder: item.folder, row: unfinished };
    return {
      folder: item.folder,
      row: { ...unfinished, error },
      counts: { failed: 1 },
      problems: [
        errorAbout(item.path, row?.state === 'indexed' ? `${error} (its earlier version stays searchable)` : error),
      ],
    };
  }

  private rowFor({ item, row }: Update, values: Partial<ItemUpdate['row']>): ItemUpdate['row'] {
    const { pipeline, generation } = this.settings;
    return {
      id: row?.id,
      name: item.name,
      state: 'pending',
      fingerprint: item.fingerprint,
      content: '',
      definition: pipeline.digest,
      generation,
      skipReason: null,
      error: null,
      ...values,
    };
  }
}
