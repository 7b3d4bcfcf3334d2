// The vendored ONNX Runtime. Only child processes import this, since a run blocks the event loop.
import { createRequire } from 'node:module';
import type * as Runtime from '../../../vendor/node_modules/onnxruntime-node/dist/index.js';

// Required, since an import would first scan the package's source for its exports.
const runtime: typeof Runtime = createRequire(new URL('../../../vendor/', import.meta.url))('onnxruntime-node');

export const { Tensor } = runtime;
export type Tensor = Runtime.Tensor;
export type Session = Runtime.InferenceSession;

/** A session takes one thread: work spreads over the cores by processes. */
export function openSession(graphFile: string): Promise<Session> {
  return runtime.InferenceSession.create(graphFile, {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    // A memory plan is kept for every length of input.
    enableMemPattern: false,
    logSeverityLevel: 3,
  });
}
