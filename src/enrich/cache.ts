import { deserialize, serialize } from 'node:v8';
import type { SkillResult } from '../definitions/skill.js';
import { readResults } from '../store/results.js';
import type { Store } from '../store/store.js';

export interface CacheAnswer {
  result: SkillResult;
  /** False for the one caller whose `compute` made the result. */
  reused: boolean;
}

/** Skill results by content key, for one job. No key is computed twice, even when many documents ask at once. */
export class ResultCache {
  /** Results that are being looked up or computed, or that the store does not have yet. */
  private readonly open = new Map<string, Promise<CacheAnswer>>();
  private unsaved: [string, Uint8Array][] = [];

  constructor(private readonly store: Store) {}

  get hasUnsaved(): boolean {
    return this.unsaved.length > 0;
  }

  /** `compute` gets the index of each key that has no result. */
  resolve(keys: readonly string[], compute: (index: number) => Promise<SkillResult>): Promise<CacheAnswer>[] {
    const stored = this.stored(keys.filter((key) => !this.open.has(key)));
    return keys.map(async (key, index) => {
      const shared = this.open.get(key);
      if (shared) return { result: (await shared).result, reused: true };
      const answer = this.answer(key, stored, () => compute(index));
      this.open.set(key, answer);
      return answer;
    });
  }

  /** Passes the results computed so far to `save`, which must have stored them when it resolves. */
  async drain(save: (results: [string, Uint8Array][]) => Promise<void>): Promise<void> {
    const results = this.unsaved;
    this.unsaved = [];
    await save(results);
    for (const [key] of results) this.open.delete(key);
  }

  async stored(keys: readonly string[]): Promise<Map<string, SkillResult>> {
    const rows = keys.length > 0 ? await this.store.read((sql) => readResults(sql, keys)) : [];
    return new Map(rows.map(({ key, value }) => [key, deserialize(value)]));
  }

  private async answer(
    key: string,
    stored: Promise<Map<string, SkillResult>>,
    compute: () => Promise<SkillResult>,
  ): Promise<CacheAnswer> {
    let isKept = false;
    try {
      const known = (await stored).get(key);
      if (known) return { result: known, reused: true };
      const result = await compute();
      if (result.error === undefined) isKept = this.unsaved.push([key, serialize(result)]) > 0;
      return { result, reused: false };
    } finally {
      if (!isKept) this.open.delete(key);
    }
  }
}
