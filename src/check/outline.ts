// What is known of the enrichment tree before any document is read.
import type { Shape } from '../definitions/shape.js';
import { EACH, equalButForCase, type Path } from '../enrich/path.js';
import type { SkillNode } from '../enrich/skill-graph.js';

export interface Traits {
  /** The skill that attaches it, and that skill's own name for the output. */
  writer?: SkillNode;
  output?: string;
  /** It has no members, though its shape does not say so. */
  isLeaf?: boolean;
  /** Only some documents have it. */
  isOccasional?: boolean;
  /** Nothing is known to give it: a path names it. */
  isPresumed?: boolean;
}

const MAX_LISTED_NODES = 2000;

export class OutlineNode {
  private readonly known = new Map<string, OutlineNode>();
  private readonly members: ReadonlyMap<string, Shape>;

  constructor(
    readonly shape: Shape,
    readonly traits: Traits = {},
    readonly path: Path = [],
  ) {
    const element = elementOf(shape);
    this.members = new Map(element ? [[EACH, element]] : typeof shape === 'object' ? Object.entries(shape) : []);
  }

  /** Whether it may have children besides those known. */
  get isOpen(): boolean {
    return (this.shape === 'any' || this.shape === 'object') && !this.traits.isLeaf;
  }

  get isImage(): boolean {
    return ['data', 'width', 'height'].every((name) => this.members.has(name));
  }

  get children(): OutlineNode[] {
    return [...new Set([...this.members.keys(), ...this.known.keys()])].map((name) => this.child(name) as OutlineNode);
  }

  child(step: string): OutlineNode | undefined {
    const name = /^\d+$/.test(step) && elementOf(this.shape) ? EACH : step;
    const member = this.members.get(name);
    return this.known.get(name) ?? (member && this.add(name, member));
  }

  /** The only child whose name differs from `name` by letter case alone. */
  childSpeltLike(name: string): OutlineNode | undefined {
    const alike = this.children.filter(({ path }) => equalButForCase(name, path.at(-1)));
    return alike.length === 1 ? alike[0] : undefined;
  }

  add(name: string, shape: Shape, traits?: Traits): OutlineNode {
    const child = new OutlineNode(shape, traits, [...this.path, name]);
    this.known.set(name, child);
    return child;
  }

  /** The nodes below, shallow ones first. Shapes that repeat each other can describe very many, so it stops. */
  descendants(): OutlineNode[] {
    const nodes = this.children;
    for (let at = 0; at < nodes.length && nodes.length < MAX_LISTED_NODES; at++) nodes.push(...nodes[at].children);
    return nodes;
  }
}

export function elementOf(shape: Shape): Shape | undefined {
  return shape === 'vector' ? 'number' : Array.isArray(shape) ? shape[0] : undefined;
}
