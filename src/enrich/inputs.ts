import type { SkillValues } from '../definitions/skill.js';
import type { InputDefinition, Shaping } from '../definitions/skillset.js';
import { compileExpression } from './expression.js';
import { EACH, type Path, parsePath, sharedLength } from './path.js';
import type { TreeNode, Warn } from './tree.js';

/** Reads from the tree as seen from one context node. A path that matches nothing gives undefined. */
export type Reader<Value = unknown> = (context: TreeNode, warn: Warn) => Value;

/** The context node, then the current node of each `sourceContext` that reading has entered. */
interface Scope {
  nodes: TreeNode[];
  warn: Warn;
}
type ScopedReader<Value = unknown> = (scope: Scope) => Value;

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
  if ('inputs' in shaping) return [parsePath(shaping.sourceContext), ...shaping.inputs.flatMap(pathsRead)];
  const paths: Path[] = [];
  sourceReader(shaping.source, (path) => {
    paths.push(path);
    return () => undefined;
  });
  return paths;
}

function inputsReader(inputs: readonly InputDefinition[], contexts: readonly Path[]): ScopedReader<SkillValues> {
  const readers = inputs.map((input) => ({ name: input.name, read: shapingReader(input, contexts) }));
  return (scope) => {
    const values: SkillValues = {};
    for (const { name, read } of readers) values[name] = read(scope);
    return values;
  };
}

function shapingReader(shaping: Shaping, contexts: readonly Path[]): ScopedReader {
  if ('source' in shaping) return sourceReader(shaping.source, (path) => pathReader(path, contexts, valueOf));
  const path = parsePath(shaping.sourceContext);
  const read = inputsReader(shaping.inputs, [...contexts, path]);
  return pathReader(path, contexts, (node, { nodes, warn }) => read({ nodes: [...nodes, node], warn }));
}

function sourceReader(source: string, readerOf: (path: Path) => ScopedReader): ScopedReader {
  const text = source.trimStart();
  if (!text.startsWith('=')) return readerOf(parsePath(text));
  return compileExpression(text, (path) => readerOf(parsePath(path)));
}

function valueOf(node: TreeNode): unknown {
  return node.value;
}

function pathReader(
  path: Path,
  contexts: readonly Path[],
  read: (node: TreeNode, scope: Scope) => unknown,
): ScopedReader {
  const lengths = contexts.map((context) => sharedLength(path, context));
  const shared = Math.max(...lengths);
  const nearest = lengths.lastIndexOf(shared);
  const ascent = contexts[nearest].length - shared;
  const descent = path.slice(shared);
  const collects = descent.includes(EACH);
  return (scope) => {
    let from: TreeNode | undefined = scope.nodes[nearest];
    for (let step = 0; step < ascent; step++) from = from?.parent;
    if (collects) return from?.match(descent, scope.warn)?.map((node) => read(node, scope));
    for (const step of descent) from = from?.child(step, scope.warn);
    return from && read(from, scope);
  };
}
