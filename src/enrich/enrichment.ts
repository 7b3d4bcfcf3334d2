import { messageOf } from '../definitions/errors.js';
import { describeShape, fitsShape } from '../definitions/shape.js';
import type { SkillResult, SkillValues } from '../definitions/skill.js';
import { formatPath } from './path.js';
import type { Step } from './planner.js';
import type { TreeNode, Warn } from './tree.js';

/** A skill's work on one context node. */
export interface Invocation {
  context: TreeNode;
  inputs: SkillValues;
}

export interface SkillCall extends SkillResult {
  skill: string;
  context: string;
  inputs: SkillValues;
}

/** The state of one document's enrichment. It fills in while the skills run. */
export class Enrichment {
  /** The cached results that the document uses. */
  readonly resultKeys: string[] = [];
  readonly warnings: string[] = [];
  /** The first failure. The skills that need the failed one do not run. */
  error?: string;
  /** In a plan: some skills were counted and not run. */
  isPartial = false;
  /** Records of cached skills: those known so far, and those finished. */
  records = 0;
  recordsDone = 0;

  /** Given `calls`, it adds every invocation to them. */
  constructor(
    readonly tree: TreeNode,
    private readonly calls?: SkillCall[],
  ) {}

  warnerFor(subject: string): Warn {
    return (message) => void this.warnings.push(`${subject}: ${message}`);
  }

  /** One for each node of the step's context that has the inputs it requires. */
  invocationsOf(step: Step): Invocation[] {
    const warn = this.warnerFor(step.name);
    const invocations: Invocation[] = [];
    const contexts = step.context.length === 0 ? [this.tree] : this.tree.match(step.context, warn);
    if (!contexts) warn(`not run, as its context ${formatPath(step.context)} is missing`);
    for (const context of contexts ?? []) {
      const inputs = step.readInputs(context, warn);
      if (vetInputs(step, inputs, warn)) invocations.push({ context, inputs });
    }
    return invocations;
  }

  /** False if the result is a failure. */
  accept(step: Step, { context, inputs }: Invocation, result: SkillResult): boolean {
    this.calls?.push({ skill: step.name, context: formatPath(context.path), inputs, ...result });
    result.warnings?.forEach(this.warnerFor(step.name));
    if (result.error !== undefined) return this.fail(step, result.error);
    for (const { name, target } of step.outputs) {
      context.attach(target, Object.hasOwn(result.outputs, name) ? result.outputs[name] : undefined, step.name);
    }
    return true;
  }

  fail(step: Step, error: unknown): false {
    this.error ??= `${step.name}: ${messageOf(error)}`;
    return false;
  }
}

/** Drops the values that do not fit, and says whether the skill can run without them. */
function vetInputs(step: Step, inputs: SkillValues, warn: Warn): boolean {
  for (const { name, source, shape, presence } of step.inputs) {
    const value = inputs[name] ?? undefined;
    if (value !== undefined && fitsShape(value, shape)) continue;
    inputs[name] = undefined;
    if (presence === 'incidental') continue;
    const problem = `"${name}" (${source}) is ${value === undefined ? 'missing' : `not ${describeShape(shape)}`}`;
    warn(presence === 'required' ? `not run, as its input ${problem}` : `its optional input ${problem}`);
    if (presence === 'required') return false;
  }
  return true;
}
