import { hash } from 'node:crypto';
import { parse } from 'node:path';
import type { CrackedDocument } from '../definitions/document.js';
import { TreeNode } from '../enrich/tree.js';
import type { SourceItem } from '../sources/source.js';

export function documentKeyOf(path: string): string {
  return hash('sha256', path).slice(0, 20);
}

/** The tree that skills start from. It depends on the item's path and bytes alone, so a touched file needs no work. */
export function documentTree(item: SourceItem, key: string, cracked: CrackedDocument): TreeNode {
  const { name: stem, ext: extension } = parse(item.name);
  const root: Record<string, unknown> = {
    key,
    content: cracked.content,
    title: cracked.title ?? stem,
    language: cracked.language,
    language_runs: cracked.languageRuns,
    page_starts: cracked.pages,
    headings: cracked.headings,
    normalized_images: cracked.images,
    metadata_storage_path: item.path,
    metadata_storage_folder: item.folder,
    metadata_storage_name: item.name,
    metadata_storage_file_extension: extension.toLowerCase(),
  };
  for (const [name, value] of Object.entries(cracked.metadata)) root[`metadata_${name}`] = value;
  return new TreeNode(root);
}
