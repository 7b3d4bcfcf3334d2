import type { ModelRecord } from '../definitions/model.js';
import { folderStamp } from './local/folder.js';
import { parseReference, parseTypedReference } from './reference.js';
import type { ModelSettings } from './settings.js';

/**
 * Pins a hub id, a folder or a URL, and checks that it works. If `recorded` is that same model, it is returned with
 * no network and no weights read. A folder whose files were touched gives a new record, which has a new identity
 * only if their content changed.
 */
export async function resolveModel(
  reference: string,
  settings: ModelSettings,
  recorded?: ModelRecord,
  signal: AbortSignal = new AbortController().signal,
): Promise<ModelRecord> {
  // A recorded hub id stays one, even where the working folder has a path of that name.
  const parsed = reference === recorded?.reference ? parseReference(reference) : parseTypedReference(reference);
  if (recorded?.reference === parsed.text) {
    if (parsed.kind !== 'folder' || recorded.details.stamp === folderStamp(parsed.folder)) return recorded;
  }
  if (parsed.kind === 'endpoint') return (await import('./endpoint.js')).probeEndpoint(parsed, signal);
  return (await import('./local/cache.js')).resolveLocalModel(parsed, settings, signal);
}
