import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const REPOSITORY = resolve(import.meta.dirname, '../..');
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'gristmill-bench');
export const SAMPLE_DOCUMENTS = join(
  process.env.GRISTMILL_SAMPLES ?? join(REPOSITORY, '../shared/samples'),
  'documents',
);

/** A folder that lasts until this process ends. It is under the cache because /tmp may be held in memory. */
export function createWorkspace() {
  mkdirSync(CACHE, { recursive: true });
  const workspace = mkdtempSync(join(CACHE, 'run-'));
  process.once('exit', () => rmSync(workspace, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  return workspace;
}

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}
