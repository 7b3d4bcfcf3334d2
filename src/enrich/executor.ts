import { digestOf } from '../definitions/digest.js';
import type { SkillTally } from '../definitions/job.js';
import type { InstantRunner, SkillResult, SkillValues } from '../definitions/skill.js';
import { Batcher } from './batcher.js';
import type { ResultCache } from './cache.js';
import type { Enrichment, Invocation } from './enrichment.js';
import type { Step } from './planner.js';

export interface ExecutorSettings {
  plan: readonly Step[];
  /** With the steps whose results it keeps. */
  cache?: { results: ResultCache; steps: ReadonlySet<Step> };
  /** One to add to for each step. */
  tallies: Record<string, SkillTally>;
  signal: AbortSignal;
}

export function resultKeyOf(step: Step, inputs: SkillValues): string {
  return digestOf([step.signature, step.runner.keyOf?.(inputs) ?? inputs]);
}

/** Runs a plan over documents' trees. Documents share calls, and skills that do not need each other run at once. */
export class Executor {
  private readonly batchers = new Map<Step, Batcher>();
  /** No skill has anything to wait for. */
  readonly isInstant: boolean;

  constructor(protected readonly settings: ExecutorSettings) {
    const { plan, cache, tallies, signal } = settings;
    for (const step of plan) {
      if ('run' in step.runner) this.batchers.set(step, new Batcher(step.runner, tallies[step.name], signal));
    }
    this.isInstant = this.batchers.size === 0 && !cache?.steps.size;
  }

  /** It gives no promise if there is nothing to wait for. A failure is left in the enrichment. */
  enrich(enrichment: Enrichment): Promise<unknown> | undefined {
    if (this.isInstant) return void this.settings.plan.every((step) => this.applyStep(step, enrichment));
    const succeeded = new Map<Step, Promise<boolean>>();
    for (const step of this.settings.plan) {
      const needed = Promise.all(step.needs.map((other) => succeeded.get(other)));
      const outcome = needed.then((outcomes) => outcomes.every(Boolean) && this.runStep(step, enrichment));
      succeeded.set(
        step,
        outcome.catch((error: unknown) => enrichment.fail(step, error)),
      );
    }
    return Promise.all(succeeded.values());
  }

  protected async runStep(step: Step, enrichment: Enrichment): Promise<boolean> {
    const invocations = enrichment.invocationsOf(step);
    // Every record is awaited, even after a failure, so that what was computed is kept for the next attempt.
    const outcomes = await Promise.allSettled(this.resultsFor(step, invocations, enrichment));
    return outcomes.every((outcome, index) =>
      outcome.status === 'fulfilled'
        ? enrichment.accept(step, invocations[index], outcome.value)
        : enrichment.fail(step, outcome.reason),
    );
  }

  private applyStep(step: Step, enrichment: Enrichment): boolean {
    try {
      return enrichment.invocationsOf(step).every((one) => enrichment.accept(step, one, this.apply(step, one.inputs)));
    } catch (error) {
      return enrichment.fail(step, error);
    }
  }

  private apply(step: Step, inputs: SkillValues): SkillResult {
    const tally = this.settings.tallies[step.name];
    const startedAt = performance.now();
    const result = (step.runner as InstantRunner).apply(inputs);
    tally.seconds += (performance.now() - startedAt) / 1000;
    tally.ran++;
    return result;
  }

  private resultsFor(step: Step, invocations: readonly Invocation[], enrichment: Enrichment): Promise<SkillResult>[] {
    const { cache, tallies } = this.settings;
    const batcher = this.batchers.get(step);
    const compute = async ({ inputs }: Invocation): Promise<SkillResult> =>
      batcher ? batcher.submit(inputs, enrichment) : this.apply(step, inputs);
    if (!cache?.steps.has(step)) return invocations.map(compute);
    enrichment.records += invocations.length;
    const keys = invocations.map(({ inputs }) => resultKeyOf(step, inputs));
    return cache.results
      .resolve(keys, (index) => compute(invocations[index]))
      .map(async (answer, index) => {
        const { result, reused } = await answer;
        if (reused) tallies[step.name].cached++;
        enrichment.resultKeys.push(keys[index]);
        enrichment.recordsDone++;
        return result;
      });
  }
}
