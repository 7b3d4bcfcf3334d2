import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import type { ModelRecord } from '../../definitions/model.js';
import type { LocalReference } from '../reference.js';
import type { ModelSettings } from '../settings.js';
import { BUILD_FILES, buildFolder } from './build-layout.js';
import { folderStamp } from './folder.js';
import { recallRecord, rememberRecord } from './known-records.js';

/** A model that any index has used before needs no network and no reading. */
export async function resolveLocalModel(reference: LocalReference, settings: ModelSettings): Promise<ModelRecord> {
  const stamp = reference.kind === 'folder' ? folderStamp(reference.folder) : undefined;
  const known = await recallRecord(settings.modelsFolder, reference.text);
  if (known && known.details.stamp === stamp && isBuilt(known, settings)) return known;
  const record = await (await import('./install.js')).installModel(reference, settings);
  await rememberRecord(settings.modelsFolder, record);
  return record;
}

/** The folder of the recorded model's build, which is made again if it has gone. */
export async function ensureBuild(
  reference: LocalReference,
  model: ModelRecord,
  settings: ModelSettings,
  signal?: AbortSignal,
): Promise<string> {
  if (!isBuilt(model, settings)) {
    const pinned = reference.kind === 'hub' ? { ...reference, revision: String(model.details.revision) } : reference;
    const { identity } = await (await import('./install.js')).installModel(pinned, settings, signal);
    if (identity !== model.identity) {
      const asItIsNow = pinned.kind === 'hub' ? `${pinned.id}@${pinned.revision}` : pinned.text;
      throw new GristmillError(
        'unavailable',
        `The model ${model.reference} has changed since the index was built with it. ` +
          `Restore its files, or embed the documents again: ingest with --embedding ${asItIsNow}`,
      );
    }
  }
  return buildFolder(settings.modelsFolder, model.identity);
}

function isBuilt(model: ModelRecord, settings: ModelSettings): boolean {
  return existsSync(join(buildFolder(settings.modelsFolder, model.identity), BUILD_FILES.manifest));
}
