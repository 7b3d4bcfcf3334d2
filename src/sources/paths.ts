import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

export function isS3Url(path: string): boolean {
  return path.startsWith('s3://');
}

export function isWithin(path: string, root: string): boolean {
  return path === root || path.startsWith(childPath(root, ''));
}

/** `join` for paths and URLs that are already clean, at a fraction of its cost. */
export function childPath(folder: string, name: string): string {
  const separator = sep !== '/' && folder.includes('://') ? '/' : sep;
  return folder.endsWith(separator) ? folder + name : folder + separator + name;
}

/** `path` and the folders above it, nearest first. */
export function lineageOf(path: string): string[] {
  const lineage = [path];
  for (let last = path; dirname(last) !== last; last = dirname(last)) lineage.push(dirname(last));
  return lineage;
}

/** The one spelling of a path, with links resolved as far as it exists. */
export function canonicalPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch {
    return dirname(absolute) === absolute ? absolute : join(canonicalPath(dirname(absolute)), basename(absolute));
  }
}
