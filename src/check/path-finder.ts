// Follows paths through the outline of the tree, and explains those that lead nowhere.
import { editsBetween, leastBy } from '../definitions/schemas/remarks.js';
import { describeShape } from '../definitions/shape.js';
import { pathsRead } from '../enrich/inputs.js';
import { EACH, formatPath, type Path, passesThrough } from '../enrich/path.js';
import type { SkillNode } from '../enrich/skill-graph.js';
import { OutlineNode } from './outline.js';
import { SETTINGS_NEEDED, type SourceOutline } from './source-outline.js';

export interface Expectations {
  /** Lower-case children of `/document` that the definitions expect of the source. */
  expected: ReadonlySet<string>;
  /** The knowledge store gives each image an `imagePath`. */
  storesImages: boolean;
}

/** A step to a node that nothing gives, or probably nothing. */
interface Gap {
  parent: OutlineNode;
  step: string;
  isCertain: boolean;
}

/** Each search for the nearest path looks at every node. */
const MAX_SEARCHES = 200;

export class PathFinder {
  private searches = 0;
  private nodes?: OutlineNode[];

  constructor(
    private readonly source: SourceOutline,
    private readonly expectations: Expectations,
  ) {}

  /** Where a path leads. With `keeps`, presumed nodes stay in the outline, so that skills can attach to them. */
  nodeAt(path: Path, keeps: boolean = false): OutlineNode {
    return path.reduce((parent, step) => this.childOf(parent, step, keeps), this.source.root);
  }

  /** What is wrong with a path. The outline must be complete by the first call. */
  complaintOf(path: Path, mindsCase: boolean = true): string | undefined {
    let node = this.source.root;
    let gap: Gap | undefined;
    let differsInCase = false;
    for (const step of path) {
      const parent = node;
      node = this.childOf(parent, step, false);
      differsInCase ||= ![step, EACH].includes(node.path.at(-1) as string);
      // Whatever is wrong with the way to a skill's output is said of that skill's context.
      if (node.traits.writer) gap = undefined;
      if (gap || !node.traits.isPresumed) continue;
      const isCertain = !this.mayHave(parent, step);
      if (isCertain || this.isSuspect(parent, step)) gap = { parent, step, isCertain };
    }
    if (gap) return `nothing produces ${formatPath(path)}${this.explanationOf(gap, path)}`;
    if (!differsInCase || !mindsCase) return undefined;
    return `nothing produces ${formatPath(path)}, so ${formatPath(node.path)} is used. In Azure, paths are case-sensitive`;
  }

  private childOf(parent: OutlineNode, step: string, keeps: boolean): OutlineNode {
    const exact = parent.child(step);
    if (exact) return exact;
    const path = [...parent.path, step];
    if (step === 'imagePath' && this.expectations.storesImages && parent.isImage)
      return new OutlineNode('string', {}, path);
    const alike = parent.childSpeltLike(step);
    if (alike && !(this.mayHave(parent, step) && isMadeFrom(alike, path))) return alike;
    const { root, others } = this.source;
    const traits = { isPresumed: true, isLeaf: parent === root && (others === 'metadata' || others === 'columns') };
    return keeps ? parent.add(step, 'any', traits) : new OutlineNode('any', traits, path);
  }

  private explanationOf({ parent, step, isCertain }: Gap, path: Path): string {
    const setting = parent === this.source.root ? SETTINGS_NEEDED.get(step) : undefined;
    if (setting && !this.known().some((one) => one.traits.output === step)) return `: ${setting}`;
    const noun = parent.shape === 'any' ? 'one value' : describeShape(parent.shape);
    const cause = step === EACH ? `: ${formatPath(parent.path)} is ${noun}, not a list` : '';
    const nearest = this.nearestTo(path);
    const advice = nearest ? `. The nearest path that exists is ${formatPath(nearest.path)}` : '';
    return `${isCertain ? cause : ', unless the source has it'}${advice}`;
  }

  private known(): OutlineNode[] {
    this.nodes ??= this.source.root.descendants();
    return this.nodes;
  }

  private mayHave(parent: OutlineNode, step: string): boolean {
    const { root, others } = this.source;
    if (parent !== root) return parent.isOpen && (step !== EACH || parent.shape === 'any');
    if (others === 'metadata') return step !== EACH && !SETTINGS_NEEDED.has(step) && step !== 'content';
    return others !== undefined && step !== EACH;
  }

  /** Whether a child that may exist looks more like a slip for a node that does. */
  private isSuspect(parent: OutlineNode, name: string): boolean {
    const isTop = parent === this.source.root;
    if (name === EACH || (isTop && this.expectations.expected.has(name.toLowerCase()))) return false;
    if (isTop && (name.startsWith('metadata_storage_') || SETTINGS_NEEDED.has(name))) return true;
    const isRare = isTop && this.source.others === 'metadata';
    const isMisspelt = (node: OutlineNode): boolean => {
      const known = node.path.at(-1) as string;
      const isExtended = isRare && (name.startsWith(known) || known.startsWith(`${name}_`));
      return !node.traits.isPresumed && (isExtended || isSlip(name, known));
    };
    const isMisplaced = ({ path, traits }: OutlineNode): boolean =>
      !!traits.writer && (path.at(-1) === name ? isTop : traits.output === name);
    const meant = [...parent.children.filter(isMisspelt), ...this.known().filter(isMisplaced)];
    return meant.some((node) => !isMadeFrom(node, [...parent.path, name]));
  }

  private nearestTo(path: Path): OutlineNode | undefined {
    if (++this.searches > MAX_SEARCHES) return undefined;
    const nameOf = (steps: Path): string => steps.findLast((step) => step !== EACH) ?? '';
    const [whole, name] = [path.join('/'), nameOf(path)];
    const candidates = this.known().filter(({ traits }) => !traits.isPresumed);
    return leastBy(candidates, (node) => {
      const renaming = node.traits.output === name ? 0 : editsBetween(name, nameOf(node.path));
      return editsBetween(whole, node.path.join('/')) + 3 * renaming;
    });
  }
}

/** Names that differ in a digit, such as `address1` and `address2`, are meant to. */
function isSlip(name: string, known: string): boolean {
  const edits = editsBetween(name, known);
  if (edits > Math.min(2, Math.floor(known.length / 4))) return false;
  return edits === 0 || editsBetween(name.replace(/\d/g, ''), known.replace(/\d/g, '')) > 0;
}

/** A node that is computed from a path is not what that path was meant to name. */
function isMadeFrom({ traits: { writer } }: OutlineNode, path: Path): boolean {
  const upstream = new Set<SkillNode>(writer && [writer]);
  for (const { context, skill, needs } of upstream) {
    const reads = [context, ...skill.inputs.flatMap(pathsRead)];
    if (reads.some((read) => passesThrough(read, path, (a, b) => a === b))) return true;
    for (const needed of needs) upstream.add(needed);
  }
  return false;
}
