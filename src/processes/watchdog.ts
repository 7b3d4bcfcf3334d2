// Runs on a thread of each child, so that it acts even while the child's own thread is stuck in a parser.
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { OUT_OF_MEMORY_MARK } from './protocol.js';

const { parentId, memoryLimit } = workerData as { parentId: number; memoryLimit: number };

setInterval(() => {
  if (process.ppid !== parentId) process.kill(process.pid, 'SIGKILL');
  if (process.memoryUsage.rss() > memoryLimit) {
    writeSync(2, OUT_OF_MEMORY_MARK);
    process.kill(process.pid, 'SIGKILL');
  }
}, 100);
