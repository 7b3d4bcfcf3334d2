import type { KnowledgeStoreDefinition } from '../../definitions/skillset.js';
import type { TreeNode, Warn } from '../../enrich/tree.js';

/** One row, object or file, as plain data. */
export type Projected = never;

/** Runs after the skills and before index mappings, so it may attach nodes for those to read. */
export type Projector = (tree: TreeNode, documentKey: string, warn: Warn) => Projected[];

export function compileProjector(_definition: KnowledgeStoreDefinition): Projector {
  throw new Error('not written');
}
