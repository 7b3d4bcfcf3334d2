import { GristmillError } from '../definitions/errors.js';
import { EACH, equalButForCase, formatPath, type Path } from './path.js';

export type Warn = (message: string) => void;

/**
 * A node of a document's enrichment tree. It has a value, which never changes, and children: the members of that
 * value, and whatever skills attach to it, even if it is a string. No node is null.
 */
export class TreeNode {
  /** Null marks an output that a skill left empty. */
  private children?: Map<string, TreeNode | null>;
  /** Set on the root. It gives the value of a child that is made on demand, or undefined. */
  derive?: (node: TreeNode, name: string) => unknown;

  constructor(
    readonly value: unknown,
    readonly parent?: TreeNode,
    readonly name: string = '',
    /** The skill that attached it. */
    readonly writer?: string,
  ) {}

  get path(): Path {
    return this.parent ? [...this.parent.path, this.name] : [];
  }

  /** Failing a child of that name, the only one whose name differs by letter case alone. */
  child(name: string, warn: Warn): TreeNode | undefined {
    const exact = this.exactChild(name);
    if (exact !== undefined) return exact ?? undefined;
    const derived = this.root.derive?.(this, name);
    if (derived !== undefined) return this.adopt(name, derived) ?? undefined;
    const spelling = this.otherSpellingOf(name);
    if (spelling === undefined) return undefined;
    warn(`there is no node "${name}", so "${spelling}" was used. In Azure, paths are case-sensitive`);
    return this.exactChild(spelling) ?? undefined;
  }

  attach(name: string, value: unknown, writer: string): void {
    if (this.exactChild(name)) {
      const path = formatPath([...this.path, name]);
      throw new GristmillError('invalid', `${path} already exists, and nodes never change: choose another targetName`);
    }
    this.adopt(name, value, writer);
  }

  /** The nodes that `path` leads to from here, in order. Undefined if a step leads nowhere, but for an empty list. */
  match(path: Path, warn: Warn): TreeNode[] | undefined {
    let nodes: TreeNode[] = [this];
    for (const step of path) {
      const next: TreeNode[] = [];
      let isDeadEnd = true;
      for (const node of nodes) {
        if (step !== EACH) {
          const child = node.child(step, warn);
          if (child) next.push(child);
        } else if (node.addElementsTo(next, warn)) {
          isDeadEnd = false;
        }
      }
      if (next.length === 0) return isDeadEnd ? undefined : next;
      nodes = next;
    }
    return nodes;
  }

  /** The nodes that skills attached at or below this one. */
  *attached(): Iterable<TreeNode> {
    if (this.writer !== undefined) yield this;
    for (const child of this.children?.values() ?? []) if (child) yield* child.attached();
  }

  private get root(): TreeNode {
    return this.parent?.root ?? this;
  }

  private otherSpellingOf(name: string): string | undefined {
    let found: string | undefined;
    for (const names of [isRecord(this.value) ? Object.keys(this.value) : [], this.children?.keys() ?? []]) {
      for (const other of names) {
        if (other === found || !equalButForCase(other, name)) continue;
        if (found !== undefined) return undefined;
        found = other;
      }
    }
    return found;
  }

  private addElementsTo(nodes: TreeNode[], warn: Warn): boolean {
    if (!isList(this.value)) {
      warn(`"*" was applied to "${this.name || 'document'}", which is not a list`);
      return false;
    }
    for (let index = 0; index < this.value.length; index++) {
      const element = this.exactChild(String(index));
      if (element) nodes.push(element);
    }
    return true;
  }

  private exactChild(name: string): TreeNode | null | undefined {
    const known = this.children?.get(name);
    if (known !== undefined) return known;
    const { value } = this;
    if (typeof value !== 'object' || !Object.prototype.propertyIsEnumerable.call(value, name)) return undefined;
    return this.adopt(name, (value as Record<string, unknown>)[name]);
  }

  private adopt(name: string, value: unknown, writer?: string): TreeNode | null {
    const child = value === null || value === undefined ? null : new TreeNode(value, this, name, writer);
    this.children ??= new Map();
    this.children.set(name, child);
    return child;
  }
}

export function isList(value: unknown): value is unknown[] | Float32Array {
  return Array.isArray(value) || value instanceof Float32Array;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}
