import type { Serializable } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { type PoolOptions, ProcessPool } from '../../processes/pool.js';

/** Children that run ONNX models, by default one for each core. */
export function modelPool<Request extends Serializable, Result>(
  options: Pick<PoolOptions, 'entry' | 'role'> & Partial<PoolOptions>,
): ProcessPool<Request, Result> {
  return new ProcessPool({
    size: availableParallelism(),
    timeoutMs: 300_000,
    idleMs: 60_000,
    execArgv: ['--max-semi-space-size=1', '--single-threaded-gc'],
    env: { ORT_DISABLE_TELEMETRY: '1' },
    ...options,
  });
}
