import type { Progress } from '../definitions/job.js';
import { removeParts, settleRemoval } from './building/parts.js';
import { buildSingle } from './building/single-item.js';
import { Workshop, type WorkshopSettings } from './building/workshop.js';
import type { Update } from './changes.js';
import type { Job } from './job.js';
import { type ItemMeter, ProgressMeter } from './progress-meter.js';
import { BYTES_PER_MB } from './reading/file-bytes.js';
import type { Survey } from './survey.js';
import { WorkWindow } from './work-window.js';

const PROGRESS_INTERVAL_MS = 200;
const WINDOW_BYTES = 16 * BYTES_PER_MB;
/** A scan takes far more memory than its file. */
const SCANS_UNDER_WAY = 8;
const PARENTS_UNDER_WAY = 64;

export interface ChangeSettings extends WorkshopSettings {
  onProgress?: (progress: Progress) => void;
}

/** Builds and commits what a survey found, leaving documents that need OCR to the end. */
export async function applyChanges(job: Job, found: Survey, settings: ChangeSettings): Promise<void> {
  const { reader, signal, stop, onProgress } = settings;
  const shop = new Workshop(job, settings);
  const parents = 'read' in reader ? await import('./building/parent-item.js') : undefined;
  const scans: Update[] = [];

  async function update(change: Update, isLate: boolean, meter: ItemMeter): Promise<void> {
    if ('read' in reader) return parents && new parents.ParentSync(shop, reader, change).run(meter);
    const commit = await buildSingle(shop.builder, reader, change, isLate, meter);
    if (!commit) return void scans.push(change);
    if ('built' in commit) await removeParts(shop, change.row);
    await shop.addDocument(commit);
  }

  async function runPhase(phase: Progress['phase'], work: Survey, count: number): Promise<void> {
    const window = new WorkWindow({ count, bytes: WINDOW_BYTES });
    const meter = new ProgressMeter(phase, work);
    const report = (): void => void (work.count > 0 && onProgress?.(meter.read()));
    const timer = setInterval(report, PROGRESS_INTERVAL_MS);
    try {
      for await (const change of work.changes) {
        if (shop.isStopping) break;
        if (change.kind === 'removal') {
          await settleRemoval(shop, change, shop.freshness.keepsOrphans);
          continue;
        }
        await window.admit(change.item.size, async () => {
          const itemMeter = meter.track(change.item.size);
          await update(change, phase === 'ocr', itemMeter).catch(stop);
          itemMeter.finished();
        });
      }
    } finally {
      await window.drain();
      clearInterval(timer);
    }
    signal.throwIfAborted();
    await shop.committer.flush();
    report();
  }

  try {
    await runPhase('indexing', found, parents ? PARENTS_UNDER_WAY : shop.appetite);
    const bytes = scans.reduce((sum, { item }) => sum + item.size, 0);
    await runPhase('ocr', { removals: 0, count: scans.length, bytes, changes: scans }, SCANS_UNDER_WAY);
  } finally {
    await shop.close();
  }
}
