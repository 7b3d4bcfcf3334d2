import { digestOf } from '../definitions/digest.js';
import { messageOf } from '../definitions/errors.js';
import type { SkillTally } from '../definitions/job.js';
import type { SkillResult, SkillValues } from '../definitions/skill.js';
import { Batcher } from './batcher.js';
import type { ResultCache } from './cache.js';
import type { Step } from './planner.js';
import type { TreeNode } from './tree.js';

/** The state of one document's enrichment. It fills in while the skills run. */
export class Enrichment {
  /** The cached results that the document uses. */
  readonly resultKeys = new Set<string>();
  readonly warnings = new Set<string>();
  /** The first failure. The skills that need the failed one do not run. */
  error?: string;
  /** Records of costly skills: those known so far, and those finished. */
  records = 0;
  recordsDone = 0;

  constructor(readonly tree: TreeNode) {}
}

/** Runs a plan over documents' trees. Documents share calls, and skills that do not need each other run at once. */
export class Executor {
  private readonly batchers = new Map<Step, Batcher>();

  /** `tallies` has one to add to for each step. */
  constructor(
    private readonly plan: readonly Step[],
    private readonly cache: ResultCache,
    private readonly tallies: Record<string, SkillTally>,
    signal: AbortSignal,
  ) {
    for (const step of plan) this.batchers.set(step, new Batcher(step.runner, tallies[step.name], signal));
  }

  async enrich(enrichment: Enrichment): Promise<void> {
    const succeeded = new Map<Step, Promise<boolean>>();
    for (const step of this.plan) {
      const needed = Promise.all(step.needs.map((other) => succeeded.get(other)));
      succeeded.set(
        step,
        needed.then((outcomes) => outcomes.every(Boolean) && this.runStep(step, enrichment)),
      );
    }
    await Promise.all(succeeded.values());
  }

  private async runStep(step: Step, enrichment: Enrichment): Promise<boolean> {
    const warn = (warning: string): unknown => enrichment.warnings.add(`${step.name}: ${warning}`);
    const contexts: TreeNode[] = [];
    const records: SkillValues[] = [];
    for (const context of enrichment.tree.match(step.context)) {
      const inputs = step.readInputs(context);
      const missing = step.requiredInputs.find((name) => inputs[name] === undefined);
      if (missing) {
        warn(`not run, as its input "${missing}" is missing`);
      } else {
        contexts.push(context);
        records.push(inputs);
      }
    }
    // Every record is awaited, even after a failure, so that what was computed is kept for the next attempt.
    const outcomes = await Promise.allSettled(
      this.resultsFor(step, records, enrichment).map(async (pending, index) => {
        const { outputs, warnings } = await pending;
        warnings?.forEach(warn);
        for (const { name, target } of step.outputs) contexts[index].attach(target, outputs[name]);
      }),
    );
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) enrichment.error ??= `${step.name}: ${messageOf(failure.reason)}`;
    return !failure;
  }

  private resultsFor(step: Step, records: readonly SkillValues[], enrichment: Enrichment): Promise<SkillResult>[] {
    const submit = (inputs: SkillValues): Promise<SkillResult> =>
      (this.batchers.get(step) as Batcher).submit(inputs, enrichment);
    if (!step.costly) return records.map(submit);
    enrichment.records += records.length;
    const keys = records.map((inputs) => digestOf([step.signature, inputs]));
    return this.cache
      .resolve(keys, (index) => submit(records[index]))
      .map(async (answer, index) => {
        const { result, reused } = await answer;
        if (reused) this.tallies[step.name].cached++;
        enrichment.resultKeys.add(keys[index]);
        enrichment.recordsDone++;
        return result;
      });
  }
}
