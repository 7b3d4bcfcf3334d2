// Which skill needs which. It looks at definitions alone, so that `check` and a run agree.
import type { SkillDefinition } from '../definitions/skillset.js';
import { pathsRead } from './inputs.js';
import { equalButForCase, formatPath, type Path, parsePath, passesThrough } from './path.js';

export interface SkillNode {
  skill: SkillDefinition;
  context: Path;
  /** Where each of its outputs lands. */
  writes: Path[];
  needs: SkillNode[];
}

export interface GraphProblem {
  /** Within the skillset, such as `['skills', 2, 'name']`. */
  place: (string | number)[];
  message: string;
}

/** Orders skills, whose paths must parse, so that each comes after those it needs. */
export function graphOf(skills: readonly SkillDefinition[]): { ordered: SkillNode[]; problems: GraphProblem[] } {
  const nodes = skills.map((skill): SkillNode => {
    const context = parsePath(skill.context ?? '/document');
    const writes = skill.outputs.map(({ name, targetName = name }) => [...context, targetName]);
    return { skill, context, writes, needs: [] };
  });
  for (const node of nodes) {
    const paths = [node.context, ...node.skill.inputs.flatMap(pathsRead)];
    node.needs = [...new Set(paths.flatMap((path) => writersOf(path, nodes, node)))];
  }
  const problems = clashesAmong(nodes);
  const ordered = new Set<SkillNode>();
  function visit(node: SkillNode, trail: SkillNode[]): void {
    if (ordered.has(node)) return;
    if (trail.includes(node)) {
      const cycle = [...trail.slice(trail.indexOf(node)), node].map(({ skill }) => skill.name).join(' → ');
      const message = `skill "${node.skill.name}" needs its own output: ${cycle}`;
      problems.push({ place: ['skills', nodes.indexOf(node), 'inputs'], message });
      return;
    }
    for (const needed of node.needs) visit(needed, [...trail, node]);
    ordered.add(node);
  }
  for (const node of nodes) visit(node, []);
  return { ordered: [...ordered], problems };
}

/** A skill whose output differs from the path by letter case counts too, unless it reads what `reader` writes. */
export function writersOf(path: Path, nodes: readonly SkillNode[], reader?: SkillNode): SkillNode[] {
  const isExact = (a: string, b: string): boolean => a === b;
  const feeds = (writer: SkillNode, read: Path, same: typeof isExact): boolean =>
    writer.writes.some((written) => passesThrough(read, written, same));
  const followsReader = ({ context, skill }: SkillNode): boolean =>
    !!reader && [context, ...skill.inputs.flatMap(pathsRead)].some((read) => feeds(reader, read, isExact));
  return nodes.filter(
    (node) =>
      feeds(node, path, isExact) || (node !== reader && feeds(node, path, equalButForCase) && !followsReader(node)),
  );
}

function clashesAmong(nodes: readonly SkillNode[]): GraphProblem[] {
  const problems: GraphProblem[] = [];
  const names = new Set<string>();
  const writers = new Map<string, string>();
  for (const [at, { skill, writes }] of nodes.entries()) {
    if (names.has(skill.name)) {
      problems.push({ place: ['skills', at, 'name'], message: `another skill is also named "${skill.name}"` });
    }
    names.add(skill.name);
    for (const [output, path] of writes.map(formatPath).entries()) {
      const message = `skills "${writers.get(path)}" and "${skill.name}" both write ${path}`;
      if (writers.has(path)) problems.push({ place: ['skills', at, 'outputs', output], message });
      writers.set(path, skill.name);
    }
  }
  return problems;
}
