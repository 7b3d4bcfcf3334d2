import { Worker } from 'node:worker_threads';
import { GristmillError, messageOf } from '../definitions/errors.js';
import { MEMORY_LIMIT_VARIABLE, type Reply } from './protocol.js';

/** `reportProgress` restarts the task's time limit: call it after each page of long work. */
export type TaskHandler<Request, Result> = (request: Request, reportProgress: () => void) => Promise<Result>;

/** Makes this process a child of a `ProcessPool`. */
export function serveTasks<Request, Result>(handle: TaskHandler<Request, Result>): void {
  // Ctrl-C reaches the whole process group, but the parent decides when its children end.
  process.on('SIGINT', () => {});
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  const memoryLimit = Number(process.env[MEMORY_LIMIT_VARIABLE]);
  if (memoryLimit > 0) {
    const workerData = { parentId: process.ppid, memoryLimit };
    new Worker(new URL('./watchdog.js', import.meta.url), { workerData, execArgv: [] }).unref();
  }

  async function answer(request: Request): Promise<void> {
    let reply: Reply<Result>;
    try {
      reply = { kind: 'result', result: await handle(request, () => void send({ kind: 'progress' })) };
    } catch (error) {
      const code = error instanceof GristmillError ? error.code : undefined;
      reply = { kind: 'error', code, message: messageOf(error) };
    }
    // Wait for the flush, so that a crash in the next task cannot take this reply with it.
    await send(reply);
  }

  let previous = Promise.resolve();
  process.on('message', (request: Request) => {
    previous = previous.then(() => answer(request));
  });
}

function send(reply: Reply<unknown>): Promise<unknown> {
  return new Promise((resolve) => process.send?.(reply, resolve));
}
