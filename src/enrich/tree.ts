import { GristmillError } from '../definitions/errors.js';
import { EACH, type Path } from './path.js';

/**
 * A node of a document's enrichment tree. It has a value, which never changes, and children: the members of that
 * value, and whatever skills attach to it, even if it is a string.
 */
export class TreeNode {
  private children?: Map<string, TreeNode>;

  constructor(
    readonly value: unknown,
    readonly parent?: TreeNode,
  ) {}

  /** Undefined where there is no such child, or it is null. */
  child(name: string): TreeNode | undefined {
    const known = this.children?.get(name);
    if (known) return known;
    const { value } = this;
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, name)) return undefined;
    return this.adopt(name, (value as Record<string, unknown>)[name]);
  }

  attach(name: string, value: unknown): void {
    if (this.child(name))
      throw new GristmillError('invalid', `the node "${name}" already exists, and nodes never change`);
    this.adopt(name, value);
  }

  /** The nodes that `path` leads to from here, in order. */
  match(path: Path): TreeNode[] {
    let nodes: TreeNode[] = [this];
    for (const step of path) {
      const next: TreeNode[] = [];
      for (const node of nodes) {
        const names = step !== EACH ? [step] : Array.isArray(node.value) ? node.value.keys() : [];
        for (const name of names) {
          const child = node.child(String(name));
          if (child) next.push(child);
        }
      }
      nodes = next;
    }
    return nodes;
  }

  private adopt(name: string, value: unknown): TreeNode | undefined {
    if (value === null || value === undefined) return undefined;
    const child = new TreeNode(value, this);
    this.children ??= new Map();
    this.children.set(name, child);
    return child;
  }
}
