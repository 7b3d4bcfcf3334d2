import { setTimeout as sleep } from 'node:timers/promises';
import { GristmillError } from '../../dist/definitions/errors.js';
import { serveTasks } from '../../dist/processes/serve.js';

const hoard = [];

const TASKS = {
  id: () => process.pid,
  refuse() {
    throw new GristmillError('encrypted', 'it needs a password');
  },
  hang() {
    for (;;);
  },
  crash: () => process.kill(process.pid, 'SIGSEGV'),
  swell() {
    while (hoard.length < 100) hoard.push(Buffer.alloc(2 ** 22, 1));
    TASKS.hang();
  },
  async ponder() {
    for (let step = 0; step < 10; step++) await sleep(50);
    return 'done';
  },
  async plod(reportProgress) {
    for (let page = 0; page < 40; page++) await sleep(100).then(reportProgress);
    return 'done';
  },
};

serveTasks(async (name, reportProgress) => TASKS[name](reportProgress));
