import type { SkillValues } from '../definitions/skill.js';
import type { InputDefinition } from '../definitions/skillset.js';
import { EACH, type Path, parsePath, sharedLength } from './path.js';
import type { TreeNode } from './tree.js';

/** Reads named values as seen from one context node. A path that matches nothing gives undefined. */
export type InputReader = (context: TreeNode) => SkillValues;

/** Stars that an input shares with the context stand for the context's own element; any others collect a list. */
export function compileInputs(inputs: readonly InputDefinition[], context: Path): InputReader {
  const readers = inputs.map((input) => ({ name: input.name, read: compileInput(input, context) }));
  return (node) => {
    const values: SkillValues = {};
    for (const { name, read } of readers) values[name] = read(node);
    return values;
  };
}

function compileInput(input: InputDefinition, context: Path): (node: TreeNode) => unknown {
  const path = pathOf(input);
  const shared = sharedLength(path, context);
  const descent = path.slice(shared);
  const collects = descent.includes(EACH);
  const read = 'inputs' in input ? compileInputs(input.inputs, path) : (node: TreeNode): unknown => node.value;
  return (node) => {
    let from: TreeNode | undefined = node;
    for (let depth = context.length; depth > shared; depth--) from = from?.parent;
    if (collects) return from?.match(descent).map(read);
    for (const step of descent) from = from?.child(step);
    return from && read(from);
  };
}

function pathOf(input: InputDefinition): Path {
  return parsePath('inputs' in input ? input.sourceContext : input.source);
}

export function pathsRead(inputs: readonly InputDefinition[]): Path[] {
  return inputs.flatMap((input) => [pathOf(input), ...('inputs' in input ? pathsRead(input.inputs) : [])]);
}
