import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import { digestOf } from '../digest.js';

/** A model's files, in the layout of a hub repository. */
export interface ModelFiles {
  /** The hub id or the folder. */
  name: string;
  has(file: string): boolean;
  /** Downloads the file first if it has to. */
  pathOf(file: string): Promise<string>;
}

export function folderFiles(folder: string): ModelFiles {
  return { name: folder, has: (file) => existsSync(join(folder, file)), pathOf: async (file) => join(folder, file) };
}

/** Changes whenever a file of the model may have. Reads no content. */
export function folderStamp(folder: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new GristmillError('notFound', `There is no model folder at ${folder}`);
  }
  return digestOf(stampsBelow(folder, 1));
}

function stampsBelow(folder: string, depth: number): unknown[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => {
      const stats = statSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isDirectory()) return [name, depth > 0 && stampsBelow(join(folder, name), depth - 1)];
      return [name, stats?.size, stats?.mtimeMs, stats?.ctimeMs, stats?.ino];
    });
}
