import { setImmediate as nextTurn } from 'node:timers/promises';

/** Shorter than the work that a pool's children have queued, so that they never wait for this process. */
const TURN_MS = 8;

let turnStart = performance.now();

/** For long synchronous work, to call between its steps: lets the event loop run if it has not done so lately. */
export async function shareTurn(): Promise<void> {
  if (performance.now() - turnStart < TURN_MS) return;
  await nextTurn();
  turnStart = performance.now();
}
