import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { type PoolOptions, ProcessPool } from '../../src/processes/pool.js';
import { PATIENTLY } from '../sync/workbench.js';

const OPTIONS = {
  entry: join(import.meta.dirname, 'unruly-child.js'),
  role: 'the child',
  size: 1,
  depth: 8,
  timeoutMs: 60_000,
  idleMs: 60_000,
  memoryLimitBytes: 250 * 2 ** 20,
};

function openPool(options: Partial<PoolOptions> = {}) {
  const pool = new ProcessPool<string, number>({ ...OPTIONS, ...options });
  onTestFinished(() => pool.close());
  return pool;
}

function isRunning(id: number): boolean {
  // An orphan may stay a zombie where the first process reaps none, as in a container.
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(id)], { encoding: 'utf8' }).stdout.trim());
}

test.each([
  ['refuse', {}, 'encrypted', 'it needs a password'],
  ['hang', { timeoutMs: 3000 }, 'timedOut', 'the child timed out after 3 s'],
  ['crash', {}, 'crashed', 'the child crashed (SIGSEGV)'],
  ['swell', {}, 'tooLarge', 'the child passed its memory limit'],
])('a task that does "%s" fails alone', async (task, options, code, message) => {
  const pool = openPool(options);
  const outcomes = await Promise.allSettled(['id', task, 'id', 'id'].map((name) => pool.run(name)));
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled', 'fulfilled']);
  expect(outcomes[1]).toMatchObject({ reason: { code, message } });
});

test('a task that reports progress outlasts the time limit', async () => {
  expect(await openPool({ timeoutMs: 3000 }).run('plod')).toBe('done');
});

test('there are no more children than the size, and idle ones end', async () => {
  const pool = openPool({ size: 2, depth: 1, idleMs: 2000 });
  const ids = new Set(await Promise.all(Array.from({ length: 20 }, () => pool.run('id'))));
  expect(ids.size).toBe(2);
  await expect.poll(() => [...ids].some(isRunning), PATIENTLY).toBe(false);
});

test('closing rejects what is unfinished and ends a stuck child', async () => {
  const pool = openPool();
  const id = await pool.run('id');
  const stuck = pool.run('hang').catch((error) => error.code);
  await pool.close();
  expect([await stuck, isRunning(id)]).toEqual(['unavailable', false]);
});

/** Runs a program in which `pool` is open. */
function startParent(program: string, options: Partial<PoolOptions> = {}) {
  const source = `
    import { ProcessPool } from '${new URL('../../dist/processes/pool.js', import.meta.url)}';
    const pool = new ProcessPool(${JSON.stringify({ ...OPTIONS, ...options })});
    ${program}`;
  const parent = spawn(process.execPath, ['--input-type=module', '--eval', source], { detached: true });
  onTestFinished(() => void parent.kill('SIGKILL'));
  return { parent, nextLine: async () => String((await once(parent.stdout, 'data'))[0]).trim() };
}

test('a stuck child does not outlive a parent that is killed', async () => {
  const { parent, nextLine } = startParent(`
    const id = await pool.run('id');
    pool.run('hang');
    setTimeout(() => console.log(String(id)), 200);`);
  const id = Number(await nextLine());
  expect(isRunning(id)).toBe(true);
  parent.kill('SIGKILL');
  await expect.poll(() => isRunning(id), PATIENTLY).toBe(false);
});

test('idle children do not keep a program alive', async () => {
  const { parent } = startParent("await pool.run('id');", { idleMs: 3_600_000 });
  expect(await once(parent, 'close')).toEqual([0, null]);
});

test('time spent suspended does not count against a task', async () => {
  const program = "await pool.run('id'); console.log('ready'); console.log(await pool.run('ponder').catch(String));";
  const { parent, nextLine } = startParent(program, { timeoutMs: 3000 });
  await nextLine();
  process.kill(-parent.pid!, 'SIGSTOP');
  await sleep(3200).finally(() => process.kill(-parent.pid!, 'SIGCONT'));
  expect(await nextLine()).toBe('done');
});
