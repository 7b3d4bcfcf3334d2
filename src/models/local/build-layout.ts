import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Usage } from '../families.js';

/** The files of a build: a folder with all that it takes to run one model. It never changes once in place. */
export const BUILD_FILES = {
  manifest: 'manifest.json',
  graph: 'model.onnx',
  weights: 'weights.bin',
  /** The word table, if it is too large for the graph. */
  words: 'words.bin',
  tokenizer: 'tokenizer.json',
  dense: (position: number) => `dense-${position}.safetensors`,
} as const;

export interface Manifest extends Usage {
  lowerCase: boolean;
  /** Whether the tokens of the prefix count towards the pooled vector. */
  poolsPrefix: boolean;
  /** The activation of each dense layer that follows pooling. */
  denseLayers: ('Identity' | 'Tanh')[];
}

export function buildFolder(modelsFolder: string, identity: string): string {
  return join(modelsFolder, 'builds', identity);
}

/** A task model's manifest is whatever its build step returned. */
export function readManifest<Content = Manifest>(build: string): Content {
  return JSON.parse(readFileSync(join(build, BUILD_FILES.manifest), 'utf8'));
}
