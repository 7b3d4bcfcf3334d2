import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import type { ModelRecord } from '../../definitions/model.js';
import type { LoadedEmbedder } from '../embedder.js';
import { atRevision, type LocalReference } from '../reference.js';
import type { ModelSettings } from '../settings.js';
import { BUILD_FILES, buildFolder } from './build-layout.js';
import { folderStamp } from './folder.js';
import { recallRecord, rememberRecord } from './known-records.js';
import { openBuild } from './run.js';

/** A model that any index has used before needs no network and no reading. */
export async function resolveLocalModel(
  reference: LocalReference,
  settings: ModelSettings,
  signal: AbortSignal,
): Promise<ModelRecord> {
  const stamp = reference.kind === 'folder' ? folderStamp(reference.folder) : undefined;
  const known = await recallRecord(settings.modelsFolder, reference.text);
  if (known && known.details.stamp === stamp && isBuilt(known, settings)) return known;
  const record = await (await import('./install.js')).installModel(reference, settings, signal);
  await rememberRecord(settings.modelsFolder, record);
  return record;
}

export async function openLocalModel(
  reference: LocalReference,
  model: ModelRecord,
  settings: ModelSettings,
  signal: AbortSignal,
): Promise<LoadedEmbedder> {
  let restoring: Promise<void> | undefined;
  async function ensureBuilt(): Promise<void> {
    if (isBuilt(model, settings)) return;
    restoring ??= restoreBuild(reference, model, settings, signal).finally(() => {
      restoring = undefined;
    });
    await restoring;
  }

  await ensureBuilt();
  const embedder = await openBuild(buildFolder(settings.modelsFolder, model.identity));
  return {
    ...embedder,
    // Children come and go, and the cache may be cleared in the life of a long process.
    async embed(texts, role) {
      await ensureBuilt();
      signal.throwIfAborted();
      return embedder.embed(texts, role);
    },
  };
}

async function restoreBuild(
  reference: LocalReference,
  model: ModelRecord,
  settings: ModelSettings,
  signal: AbortSignal,
): Promise<void> {
  const pinned = reference.kind === 'hub' ? atRevision(reference, String(model.details.revision)) : reference;
  const { installModel } = await import('./install.js');
  const { identity } = await installModel(pinned, settings, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw error;
  });
  if (identity === model.identity) return;
  throw new GristmillError(
    'unavailable',
    `The model ${model.reference} has changed since the index was built with it. ` +
      `Restore its files, or embed the documents again: ingest with --embedding ${pinned.text}`,
  );
}

function isBuilt(model: ModelRecord, settings: ModelSettings): boolean {
  return existsSync(join(buildFolder(settings.modelsFolder, model.identity), BUILD_FILES.manifest));
}
