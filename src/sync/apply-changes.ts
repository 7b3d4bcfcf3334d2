import type { Progress } from '../definitions/job.js';
import { ResultCache } from '../enrich/cache.js';
import { Executor } from '../enrich/executor.js';
import type { Update } from './changes.js';
import { removalCommit } from './commit.js';
import { Committer } from './committer.js';
import { type BuildSettings, ItemBuilder } from './item-builder.js';
import { BYTES_PER_MB } from './item-reader.js';
import type { Job } from './job.js';
import { ProgressMeter } from './progress-meter.js';
import type { Survey } from './survey.js';
import { WorkWindow } from './work-window.js';

const PROGRESS_INTERVAL_MS = 200;

/** Enough to keep parsers and models busy. A scan takes far more memory than its file. */
const WINDOWS: Record<Progress['phase'], { count: number; bytes: number }> = {
  indexing: { count: 256, bytes: 16 * BYTES_PER_MB },
  ocr: { count: 8, bytes: 16 * BYTES_PER_MB },
};

export interface ChangeSettings extends Omit<BuildSettings, 'executor'> {
  onProgress?: (progress: Progress) => void;
  /** Aborts `signal`. Called when the store cannot be written, which dooms all further work. */
  stop(reason: unknown): void;
}

/** Builds and commits what a survey found, leaving documents that need OCR to the end. */
export async function applyChanges(job: Job, found: Survey, settings: ChangeSettings): Promise<void> {
  const { signal, stop, onProgress } = settings;
  const cache = new ResultCache(job.store);
  const executor = new Executor(settings.pipeline.plan, cache, job.skills, signal);
  const builder = new ItemBuilder({ ...settings, executor });
  const committer = new Committer(job, cache, stop);
  const scans: Update[] = [];

  async function runPhase(phase: Progress['phase'], work: Survey): Promise<void> {
    const window = new WorkWindow(WINDOWS[phase]);
    const meter = new ProgressMeter(phase, work);
    const report = (): void => void (work.count > 0 && onProgress?.(meter.read()));
    const timer = setInterval(report, PROGRESS_INTERVAL_MS);

    async function update(change: Update): Promise<void> {
      const itemMeter = meter.track(change.item.size);
      const commit = await builder.build(change, phase === 'ocr', itemMeter.enriching);
      itemMeter.finished();
      if (commit) await committer.add(commit);
      else scans.push(change);
    }

    try {
      for await (const change of work.changes) {
        signal.throwIfAborted();
        if (change.kind === 'removal') await committer.add(removalCommit(change.row));
        else await window.admit(change.item.size, () => update(change).catch(stop));
      }
    } finally {
      await window.drain();
      clearInterval(timer);
    }
    signal.throwIfAborted();
    await committer.flush();
    report();
  }

  try {
    await runPhase('indexing', found);
    const bytes = scans.reduce((sum, { item }) => sum + item.size, 0);
    await runPhase('ocr', { removals: 0, count: scans.length, bytes, changes: scans });
  } finally {
    await committer.close();
  }
}
