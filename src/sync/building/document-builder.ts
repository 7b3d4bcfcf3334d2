import { messageOf } from '../../definitions/errors.js';
import { Enrichment } from '../../enrich/enrichment.js';
import type { Executor } from '../../enrich/executor.js';
import { TreeNode } from '../../enrich/tree.js';
import type { LedgerRow } from '../../store/ledger.js';
import { type Built, type Commit, countEntriesOf, isInIndex, NOTHING_BUILT, type RowUpdate } from '../commit.js';
import type { Freshness } from '../freshness.js';
import { errorAbout, skippedOutcome } from '../job.js';
import type { Pipeline } from '../pipeline.js';
import type { SourceDocument } from '../reading/reader.js';
import type { RepeatedWarnings } from './repeated-warnings.js';

/** A document's place in the ledger. */
export interface Slot {
  folder: string;
  name: string;
  fingerprint: string;
  row: LedgerRow | undefined;
  /** Names it in errors and warnings. */
  subject: string;
}

export interface BuildSettings {
  pipeline: Pipeline;
  freshness: Freshness;
  executor: Executor;
  warnings: RepeatedWarnings;
  signal: AbortSignal;
}

/** Takes one document through the skills to a commit. It writes nothing, and a bad one gives a commit that says so. */
export class DocumentBuilder {
  constructor(readonly settings: BuildSettings) {}

  /** Field mappings have been applied to `document`. It gives no promise if there is nothing to wait for. */
  build(
    slot: Slot,
    document: SourceDocument,
    key: string,
    content: string,
    observe?: (enrichment: Enrichment) => void,
  ): Commit | Promise<Commit> {
    const { pipeline, executor } = this.settings;
    const enrichment = new Enrichment(treeOf(pipeline, document, key));
    observe?.(enrichment);
    const conclude = (): Commit => this.conclude(slot, document, key, content, enrichment);
    return executor.enrich(enrichment)?.then(conclude) ?? conclude();
  }

  private conclude(slot: Slot, document: SourceDocument, key: string, content: string, enrichment: Enrichment): Commit {
    const { pipeline, warnings } = this.settings;
    const { resultKeys } = enrichment;
    if (enrichment.error !== undefined) return { ...this.failed(slot, enrichment.error), resultKeys };
    const counts = isInIndex(slot.row) ? { modified: 1, chunks: 0 } : { added: 1, chunks: 0 };
    if (enrichment.isPartial) return { untouched: true, counts };
    try {
      const built = projectDocument(pipeline, enrichment, key, content);
      const problems = warnings.about(slot.subject, document.warnings, enrichment.warnings);
      counts.chunks = countEntriesOf(built);
      if (counts.chunks + built.projections.length === 0) {
        const skipped = this.skipped(slot, content, whyEmpty(document));
        return { ...skipped, resultKeys, problems: [...(skipped.problems ?? []), ...problems] };
      }
      const row = this.rowFor(slot, 'indexed', content);
      if (key !== slot.name) row.key = key;
      return { folder: slot.folder, row, built, resultKeys, counts, problems, characters: document.characters };
    } catch (error) {
      return { ...this.failed(slot, messageOf(error)), resultKeys };
    }
  }

  /** The document is sound but has nothing to index, so any older version goes. */
  skipped(slot: Slot, content: string, skipReason: string): Commit & RowUpdate {
    const row = { ...this.rowFor(slot, 'skipped', content), skipReason };
    const reason = isInIndex(slot.row) ? `${skipReason}, so its earlier version was removed` : skipReason;
    return { ...skippedOutcome(slot.subject, reason), folder: slot.folder, row, built: NOTHING_BUILT };
  }

  /** The source has it, marked as deleted. */
  deleted(slot: Slot, content: string, key: string | null = null): Commit {
    const counts = { deleted: isInIndex(slot.row) ? 1 : 0 };
    return {
      folder: slot.folder,
      row: { ...this.rowFor(slot, 'skipped', content), key },
      built: NOTHING_BUILT,
      counts,
    };
  }

  /** Any older version stays, and its row goes on describing it. */
  failed(slot: Slot, error: string): Commit & RowUpdate {
    const { folder, row, subject } = slot;
    const unfinished = { ...(row ?? this.rowFor(slot, 'pending', '')), fingerprint: '' };
    // Stopping makes the work under way fail, through no fault of the document. Its row holds on to its results.
    if (this.settings.signal.aborted) return { folder, row: unfinished };
    return {
      folder,
      row: { ...unfinished, error },
      counts: { failed: 1 },
      problems: [errorAbout(subject, isInIndex(row) ? `${error} (its earlier version stays searchable)` : error)],
    };
  }

  rowFor({ row, name, fingerprint }: Slot, state: LedgerRow['state'], content: string): RowUpdate['row'] {
    const { definition, generations } = this.settings.freshness;
    return {
      id: row?.id,
      name,
      state,
      fingerprint,
      content,
      definition,
      generations,
      key: null,
      parts: null,
      skipReason: null,
      error: null,
    };
  }
}

function whyEmpty({ values: { content } }: SourceDocument): string {
  return typeof content === 'string' && !/\S/.test(content)
    ? 'no text was found in it'
    : 'nothing was projected from it';
}

export function treeOf(pipeline: Pipeline, { values }: SourceDocument, key: string): TreeNode {
  const tree = new TreeNode(values);
  tree.derive = pipeline.project?.deriverFor(key);
  return tree;
}

export function projectDocument(pipeline: Pipeline, enrichment: Enrichment, key: string, content: string): Built {
  const { tree } = enrichment;
  const projections = pipeline.project?.(tree, key, enrichment.warnerFor('knowledge store')) ?? [];
  return { projections, entries: pipeline.makeEntries({ tree, key, content }, enrichment.warnerFor('mapping')) };
}
