import type { SkillResult } from '../definitions/skill.js';
import type { Enrichment } from './enrichment.js';
import { Executor, resultKeyOf } from './executor.js';
import { feeds, type Step } from './planner.js';

/** Counts the calls that a run would make. It runs light skills, reads the cache, and calls no other. */
export class Estimator extends Executor {
  private readonly counted = new Set<string>();
  /** For each document, the steps whose outputs only a real run would give. */
  private readonly unknown = new WeakMap<Enrichment, Set<Step>>();

  protected override async runStep(step: Step, enrichment: Enrichment): Promise<boolean> {
    const unknown = this.unknown.get(enrichment) ?? new Set();
    this.unknown.set(enrichment, unknown);
    const awaited = step.needs.filter((needed) => unknown.has(needed));
    if (awaited.length > 0) this.guess(step, awaited, enrichment);
    else if (!step.costly && !step.runner.outside) return super.runStep(step, enrichment);
    if (awaited.length > 0 || !(await this.lookUp(step, enrichment))) unknown.add(step);
    enrichment.isPartial ||= unknown.size > 0;
    return true;
  }

  /** One call for each context node, or for the document where those nodes are yet to be made. */
  private guess(step: Step, awaited: readonly Step[], { tree }: Enrichment): void {
    const isContextUnknown = awaited.some((needed) => feeds(needed, step.context));
    const tally = this.settings.tallies[step.name];
    tally.ran += Math.max(isContextUnknown ? 1 : 0, tree.match(step.context, () => {})?.length ?? 0);
    tally.estimated = true;
  }

  /** Whether the cache has every result. */
  private async lookUp(step: Step, enrichment: Enrichment): Promise<boolean> {
    const { cache, tallies } = this.settings;
    const tally = tallies[step.name];
    const invocations = enrichment.invocationsOf(step);
    if (!cache?.steps.has(step)) {
      tally.ran += invocations.length;
      return invocations.length === 0;
    }
    const keys = invocations.map(({ inputs }) => resultKeyOf(step, inputs));
    const stored: Map<string, SkillResult> = await cache.results.stored(keys);
    for (const [index, key] of keys.entries()) {
      const result = stored.get(key);
      tally[result || this.counted.has(key) ? 'cached' : 'ran']++;
      if (result) enrichment.accept(step, invocations[index], result);
      else this.counted.add(key);
    }
    return keys.every((key) => stored.has(key));
  }
}
