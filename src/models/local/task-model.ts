import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import { once } from '../../definitions/once.js';
import { digestOf } from '../digest.js';
import { type LocalReference, type Precision, parseTypedReference } from '../reference.js';
import type { ModelSettings } from '../settings.js';
import { BUILD_FILES, buildFolder } from './build-layout.js';
import { folderFiles, folderStamp, type ModelFiles } from './folder.js';
import { cannotRun, publish, withWorkspace } from './workspace.js';

/** A kind of work that a model does for a skill, such as translation. */
export interface ModelTask {
  /** The NAME by which `--model NAME=TARGET` chooses the model. Errors cite it. */
  role: string;
  /** Names what `build` writes, such as `classifier-1`. Change it when the same files would give other results. */
  format: string;
  /**
   * Fills the empty folder `build` with all that it takes to run the model, since `files` are gone afterwards.
   * What it returns becomes the build's manifest. What it throws is reported as "Cannot run the model X: …".
   */
  build(files: ModelFiles, build: string, precision: Precision): Promise<object>;
}

export interface TaskModel {
  /** The hub id or the folder. */
  name: string;
  /** For a runner's `identity`: it changes with the task's format, the hub id or the folder's files. */
  identity: string;
  /** The folder of the build. The first call makes it, if no process has yet, and later calls repeat its answer. */
  ready(): Promise<string>;
}

/** `target` is a hub id or a folder, as a user types it. Nothing is downloaded or read until `ready` is called. */
export function taskModel(target: string, task: ModelTask, settings: ModelSettings, signal: AbortSignal): TaskModel {
  // Not parsed, since the message must leave out a URL, which may hold a secret.
  const reference = /^https?:\/\//i.test(target) ? undefined : parseTypedReference(target);
  if (!reference || reference.kind === 'endpoint') {
    throw new GristmillError('invalid', `The model for ${task.role} must be a hub id or a folder, not a URL`);
  }
  const stamp = reference.kind === 'folder' ? folderStamp(reference.folder) : undefined;
  const identity = digestOf([task.format, reference.text, stamp]);
  const build = buildFolder(settings.modelsFolder, identity);
  return {
    name: reference.text,
    identity,
    ready: once(async () => {
      if (!existsSync(join(build, BUILD_FILES.manifest))) await install(reference, task, build, settings, signal);
      return build;
    }),
  };
}

function install(
  reference: LocalReference,
  task: ModelTask,
  build: string,
  settings: ModelSettings,
  signal: AbortSignal,
): Promise<void> {
  return withWorkspace(settings.modelsFolder, async (workspace) => {
    const { hubFiles } = await import('./hub.js');
    const advice = `Give a model folder, or another model, with --model ${task.role}=TARGET.`;
    const files =
      reference.kind === 'folder'
        ? folderFiles(reference.folder)
        : await hubFiles(reference, join(workspace, 'download'), settings, signal, advice);
    const draft = join(workspace, 'build');
    await mkdir(draft);
    const manifest = await task.build(files, draft, reference.precision).catch((error: unknown) => {
      signal.throwIfAborted();
      // These name the model already.
      const isAboutTheModel = error instanceof GristmillError && error.message.includes(`model ${files.name}`);
      throw isAboutTheModel ? error : cannotRun(files.name, error);
    });
    await writeFile(join(draft, BUILD_FILES.manifest), JSON.stringify(manifest, null, 2));
    await publish(draft, build);
  });
}
