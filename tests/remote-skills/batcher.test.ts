import { expect, onTestFinished, test, vi } from 'vitest';
import type { BatchRunner } from '../../src/definitions/skill.js';
import { Batcher } from '../../src/enrich/batcher.js';

test.each<[BatchRunner['outside'], number[]]>([
  ['web', [3, 1]],
  [undefined, [1, 1, 1, 1]],
])('with outside: %s, records that trickle in make calls of %j', async (outside, expected) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sizes: number[] = [];
  const run: BatchRunner['run'] = async (records) => {
    sizes.push(records.length);
    return records.map((outputs) => ({ outputs }));
  };
  const tally = { ran: 0, cached: 0, seconds: 0 };
  const batcher = new Batcher({ outside, batchSize: 3, parallelism: 5, run }, tally, new AbortController().signal);
  for (let at = 0; at < 4; at++) {
    void batcher.submit({ at }, {});
    await vi.advanceTimersByTimeAsync(10);
  }
  await vi.advanceTimersByTimeAsync(50);
  expect(sizes).toEqual(expected);
});
