import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ModelRecord } from '../../definitions/model.js';
import { GRAPH_VERSION, writeBertGraph } from '../bert/graph.js';
import { digestOf, digestOfFile } from '../digest.js';
import type { LocalReference } from '../reference.js';
import type { ModelSettings } from '../settings.js';
import { writeTokenizerFile } from '../tokenizer/file.js';
import { BUILD_FILES, buildFolder } from './build-layout.js';
import { folderFiles, folderStamp, type ModelFiles } from './folder.js';
import { hubFiles } from './hub.js';
import { copyOnnxExport } from './onnx-files.js';
import { type Recipe, readRecipe } from './recipe.js';
import { openBuild } from './run.js';
import { cannotRun, copyModelFile, publish, withWorkspace } from './workspace.js';

const WITHOUT_THE_HUB = 'Give a model folder with --embedding, or index for keyword search alone with --no-embed.';

/** Fetches an embedding model, builds it and tries it, all in a folder of its own, then moves the build into place. */
export function installModel(
  reference: LocalReference,
  settings: ModelSettings,
  signal?: AbortSignal,
): Promise<ModelRecord> {
  return withWorkspace(settings.modelsFolder, async (workspace) => {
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
      throw cannotRun(files.name, error);
    }
    if (draft !== build) await publish(draft, build);
    return { reference: reference.text, identity, dimensions, details };
  });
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
  const files = await hubFiles(reference, downloadFolder, settings, signal, WITHOUT_THE_HUB);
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
  await mkdir(build);
  if (weights.kind === 'bert') {
    await writeBertGraph(await files.pathOf(weights.file), weights.config, weights.precision, build);
  } else {
    await copyOnnxExport(files, weights, build, BUILD_FILES.graph);
  }
  for (const [position, file] of denseFiles.entries()) {
    await copyModelFile(files, file, join(build, BUILD_FILES.dense(position)));
  }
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
