import type { SkillValues } from '../definitions/skill.js';
import type { InputDefinition, Shaping } from '../definitions/skillset.js';
import { compileExpression } from './expression.js';
import { EACH, equalButForCase, type Path, parsePath } from './path.js';
import type { TreeNode, Warn } from './tree.js';

/** Reads from the tree as seen from one context node. A path that matches nothing gives undefined. */
export type Reader<Value = unknown> = (context: TreeNode, warn: Warn) => Value;

/** The context node, then the current node of each `sourceContext` that reading has entered. */
interface Scope {
  nodes: TreeNode[];
  warn: Warn;
}
type ScopedReader<Value = unknown> = (scope: Scope) => Value;
type NodeReader = (node: TreeNode, scope: Scope) => unknown;

/** Stars that a path shares with the context stand for the context's own element; any others collect a list. */
export function compileShaping(shaping: Shaping, context: Path): Reader {
  const read = shapingReader(shaping, [context]);
  return (node, warn) => read({ nodes: [node], warn });
}

export function compileInputs(inputs: readonly InputDefinition[], context: Path): Reader<SkillValues> {
  const read = inputsReader(inputs, [context]);
  return (node, warn) => read({ nodes: [node], warn });
}

/** Every path that a shaping reads, those within expressions too. */
export function pathsRead(shaping: Shaping): Path[] {
  if (!('source' in shaping)) return [parsePath(shaping.sourceContext), ...shaping.inputs.flatMap(pathsRead)];
  const paths: Path[] = [];
  sourceReader(shaping.source, (path) => {
    paths.push(path);
    return () => undefined;
  });
  return paths;
}

function inputsReader(inputs: readonly InputDefinition[], contexts: readonly Path[]): ScopedReader<SkillValues> {
  const readers = inputs.map((input) => ({ name: input.name, read: shapingReader(input, contexts) }));
  // Copying own members keeps a name such as `__proto__` an ordinary one.
  const blank: SkillValues = Object.fromEntries(inputs.map(({ name }) => [name, undefined]));
  return (scope) => {
    const values = { ...blank };
    for (const { name, read } of readers) values[name] = read(scope);
    return values;
  };
}

function shapingReader(shaping: Shaping, contexts: readonly Path[]): ScopedReader {
  if ('source' in shaping)
    return sourceReader(shaping.source, (path) => pathReader(path, contexts, (node) => node.value));
  const path = parsePath(shaping.sourceContext);
  const read = inputsReader(shaping.inputs, [...contexts, path]);
  return pathReader(path, contexts, (node, { nodes, warn }) => read({ nodes: [...nodes, node], warn }));
}

function sourceReader(source: string, readerOf: (path: Path) => ScopedReader): ScopedReader {
  const text = source.trimStart();
  if (!text.startsWith('=')) return readerOf(parsePath(text));
  return compileExpression(
    text,
    (path) => readerOf(parsePath(path)),
    ({ warn }, message) => warn(message),
  );
}

function pathReader(path: Path, contexts: readonly Path[], read: NodeReader): ScopedReader {
  const exact = anchorOf(path, contexts, (a, b) => a === b);
  const alike = anchorOf(path, contexts, equalButForCase);
  const readExact = anchoredReader(path, exact, read);
  if (alike.depth === exact.depth) return readExact;
  // The path spells a context in another letter case. It shares that one's stars only if it leads to the same node.
  const readAlike = anchoredReader(path, alike, read);
  return (scope) => (leadsTo(path, alike, scope) ? readAlike(scope) : readExact(scope));
}

/** Where a path leaves the context that it follows furthest. */
interface Anchor {
  /** How many steps they share. */
  depth: number;
  nodeIn(scope: Scope): TreeNode;
}

function anchorOf(path: Path, contexts: readonly Path[], same: (a: string, b: string) => boolean): Anchor {
  const depths = contexts.map((context) => {
    const parting = context.findIndex((step, at) => !same(step, path[at]));
    return parting < 0 ? context.length : parting;
  });
  const depth = Math.max(...depths);
  const nearest = depths.lastIndexOf(depth);
  const ascent = contexts[nearest].length - depth;
  return {
    depth,
    nodeIn({ nodes }) {
      let node = nodes[nearest];
      for (let step = 0; step < ascent; step++) node = node.parent as TreeNode;
      return node;
    },
  };
}

function leadsTo(path: Path, { depth, nodeIn }: Anchor, scope: Scope): boolean {
  for (let node = nodeIn(scope), at = depth - 1; node.parent; node = node.parent, at--) {
    if (path[at] !== EACH && node.parent.child(path[at], scope.warn) !== node) return false;
  }
  return true;
}

function anchoredReader(path: Path, { depth, nodeIn }: Anchor, read: NodeReader): ScopedReader {
  const descent = path.slice(depth);
  if (descent.includes(EACH)) {
    return (scope) =>
      nodeIn(scope)
        .match(descent, scope.warn)
        ?.map((node) => read(node, scope));
  }
  return (scope) => {
    let node: TreeNode | undefined = nodeIn(scope);
    for (const step of descent) node = node?.child(step, scope.warn);
    return node && read(node, scope);
  };
}
