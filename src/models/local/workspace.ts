import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import { BUILD_FILES } from './build-layout.js';
import type { ModelFiles } from './folder.js';

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Lends `use` a folder of its own, on the same disk as the builds, and then removes it. */
export async function withWorkspace<Result>(
  modelsFolder: string,
  use: (workspace: string) => Promise<Result>,
): Promise<Result> {
  const parent = join(modelsFolder, 'unfinished');
  await mkdir(parent, { recursive: true });
  for (const name of await readdir(parent)) {
    const stats = statSync(join(parent, name), { throwIfNoEntry: false });
    const isAbandoned = stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
    if (isAbandoned) await rm(join(parent, name), { recursive: true, force: true });
  }
  const workspace = await mkdtemp(join(parent, 'model-'));
  try {
    return await use(workspace);
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}

/** Reads and writes, since a plain copy would keep the source's permissions. */
export async function copyModelFile(files: ModelFiles, file: string, target: string): Promise<void> {
  await writeFile(target, createReadStream(await files.pathOf(file)));
}

/** What to throw when building or trying a model fails. */
export function cannotRun(model: string, error: unknown): unknown {
  if (error instanceof Error && 'syscall' in error) return error;
  const code = error instanceof GristmillError ? error.code : 'corrupt';
  return new GristmillError(code, `Cannot run the model ${model}: ${messageOf(error)}`, { cause: error });
}

/** Moves a build into place in one step. So an interruption leaves no half of it, and of two processes the first wins. */
export async function publish(draft: string, build: string): Promise<void> {
  for (const name of await readdir(draft, { recursive: true })) {
    if (!statSync(join(draft, name)).isFile()) continue;
    const file = await open(join(draft, name), 'r+');
    await file.sync().finally(() => file.close());
  }
  await mkdir(dirname(build), { recursive: true });
  await rename(draft, build).catch((error: unknown) => {
    const anotherProcessWon = existsSync(join(build, BUILD_FILES.manifest));
    if (!anotherProcessWon) throw error;
  });
}
