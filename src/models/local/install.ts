import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import type { ModelRecord } from '../../definitions/model.js';
import { GRAPH_VERSION, writeBertGraph } from '../bert/graph.js';
import { digestOf, digestOfFile } from '../digest.js';
import type { LocalReference } from '../reference.js';
import type { ModelSettings } from '../settings.js';
import { writeTokenizerFile } from '../tokenizer/file.js';
import { BUILD_FILES, buildFolder } from './build-layout.js';
import { folderFiles, folderStamp, type ModelFiles } from './folder.js';
import { hubFiles } from './hub.js';
import { type Recipe, readRecipe } from './recipe.js';
import { openBuild } from './run.js';

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/**
 * Fetches a model, builds it and tries it, all in a folder of its own, then moves the build into place in one step.
 * So an interruption leaves no half of a model, and of two processes the first wins.
 */
export async function installModel(
  reference: LocalReference,
  settings: ModelSettings,
  signal?: AbortSignal,
): Promise<ModelRecord> {
  const workspace = await createWorkspace(settings.modelsFolder);
  try {
    const { files, details } = await openSource(reference, join(workspace, 'download'), settings, signal);
    const recipe = await readRecipe(files, reference.precision, settings.onNotice);
    const identity = await identify(recipe, files);
    const build = buildFolder(settings.modelsFolder, identity);
    const draft = existsSync(join(build, BUILD_FILES.manifest)) ? build : join(workspace, 'build');
    let dimensions: number;
    try {
      if (draft !== build) await writeBuild(recipe, files, draft);
      dimensions = await measureDimensions(draft);
    } catch (error) {
      if (error instanceof Error && 'syscall' in error) throw error;
      const code = error instanceof GristmillError ? error.code : 'corrupt';
      throw new GristmillError(code, `Cannot run the model ${files.name}: ${messageOf(error)}`, { cause: error });
    }
    if (draft !== build) await publish(draft, build);
    return { reference: reference.text, identity, dimensions, details };
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}

async function createWorkspace(modelsFolder: string): Promise<string> {
  const parent = join(modelsFolder, 'unfinished');
  await mkdir(parent, { recursive: true });
  for (const name of await readdir(parent)) {
    const stats = statSync(join(parent, name), { throwIfNoEntry: false });
    const isAbandoned = stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
    if (isAbandoned) await rm(join(parent, name), { recursive: true, force: true });
  }
  return mkdtemp(join(parent, 'model-'));
}

async function openSource(
  reference: LocalReference,
  downloadFolder: string,
  settings: ModelSettings,
  signal?: AbortSignal,
): Promise<{ files: ModelFiles; details: ModelRecord['details'] }> {
  if (reference.kind === 'folder') {
    return { files: folderFiles(reference.folder), details: { stamp: folderStamp(reference.folder) } };
  }
  const files = await hubFiles(reference, downloadFolder, settings, signal);
  return { files, details: { revision: files.commit } };
}

/** By content, so that a model keeps its identity when it is moved, or copied from the hub into a folder. */
async function identify({ manifest, weights, denseFiles }: Recipe, files: ModelFiles): Promise<string> {
  const dataFiles = weights.kind === 'onnx' ? weights.dataFiles : [];
  const contents: string[] = [];
  for (const file of ['tokenizer.json', weights.file, ...dataFiles, ...denseFiles]) {
    contents.push(await digestOfFile(await files.pathOf(file)));
  }
  const graph = weights.kind === 'bert' ? [GRAPH_VERSION, weights.config, weights.precision] : [];
  return digestOf([contents, manifest, graph]);
}

async function writeBuild({ manifest, weights, denseFiles }: Recipe, files: ModelFiles, build: string): Promise<void> {
  // Read and written, since a plain copy would keep the source's permissions.
  const copy = async (file: string, name: string) =>
    writeFile(join(build, name), createReadStream(await files.pathOf(file)));
  await mkdir(build);
  if (weights.kind === 'bert') {
    await writeBertGraph(await files.pathOf(weights.file), weights.config, weights.precision, build);
  } else {
    await copy(weights.file, BUILD_FILES.graph);
    for (const file of weights.dataFiles) await copy(file, basename(file));
  }
  for (const [position, file] of denseFiles.entries()) await copy(file, BUILD_FILES.dense(position));
  await writeTokenizerFile(await files.pathOf('tokenizer.json'), join(build, BUILD_FILES.tokenizer));
  await writeFile(join(build, BUILD_FILES.manifest), JSON.stringify(manifest, null, 2));
}

async function measureDimensions(build: string): Promise<number> {
  const embedder = await openBuild(build);
  try {
    const [vector] = await embedder.embed(['a first text'], 'document');
    return vector.length;
  } finally {
    await embedder.close();
  }
}

async function publish(draft: string, build: string): Promise<void> {
  for (const name of await readdir(draft)) {
    const file = await open(join(draft, name), 'r+');
    await file.sync().finally(() => file.close());
  }
  await mkdir(dirname(build), { recursive: true });
  await rename(draft, build).catch((error: unknown) => {
    const anotherProcessWon = existsSync(join(build, BUILD_FILES.manifest));
    if (!anotherProcessWon) throw error;
  });
}
