import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Gristmill } from '../../src/index.js';
import { EmbeddingServer } from './embedding-server.js';
import { countsOf, Workbench } from './workbench.js';

test.each<[string, (file: string) => void, RegExp]>([
  ['of a newer format', (file) => new Database(file).exec('PRAGMA user_version = 99').close(), /format 99.*Upgrade/],
  ['of another program', (file) => new Database(file).exec('PRAGMA application_id = 1').close(), /not a Gristmill/],
  ['that is damaged', (file) => writeFileSync(file, 'words '.repeat(100)), /is damaged/],
])('a store %s is refused untouched', async (_, spoil, message) => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  await bench.ingest();
  await bench.mill.close();
  const file = join(bench.mill.dataFolder, 'gristmill.db');
  spoil(file);
  const before = readFileSync(file);
  await expect(Gristmill.open({ data: bench.mill.dataFolder })).rejects.toThrow(message);
  expect(readFileSync(file).equals(before)).toBe(true);
});

test('runs that start at once on a new store take turns', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley', 'b.md': 'Rye' });
  const runs = await Promise.all([1, 2, 3].map(() => bench.run('ingest', 'docs', '--no-embed', '--json')));
  const counts = runs.map(({ stdout }) => JSON.stringify(countsOf(JSON.parse(stdout))));
  expect(counts.sort()).toEqual(['{"added":2}', '{"unchanged":2}', '{"unchanged":2}']);
});

test('indexes in one store know nothing of each other', async () => {
  const bench = await Workbench.open({ 'x/a.md': 'Barley', 'y/b.md': 'Barley' });
  await Promise.all([bench.ingest({ index: 'x' }, 'x'), bench.ingest({ index: 'all' })]);
  await bench.mill.remove(bench.path('x'), { index: 'all' });
  expect(await bench.find('barley', { index: 'x' })).toEqual(['x/a.md']);
  expect(await bench.find('barley', { index: 'all' })).toEqual(['y/b.md']);
  await expect(bench.find('barley')).rejects.toThrow('The indexes are: all, x.');
});

test('the last 100 jobs are kept, newest first', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  for (let run = 0; run < 102; run++) await bench.ingest();
  const { jobs } = await bench.mill.jobs();
  expect([jobs.length, jobs[0].id, jobs[99].id]).toEqual([100, 102, 3]);
});

test('a run that is stopped while it waits for another reports that', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  const server = await EmbeddingServer.start();
  void bench.ingest({ embedding: server.model() });
  await server.stallOn('Barley');
  const stopper = new AbortController();
  const report = await bench.ingest({ signal: stopper.signal, onNotice: () => stopper.abort() });
  expect(report).toMatchObject({ id: 0, status: 'interrupted' });
});

test('a data folder that exists is kept out of git, and one that cannot be is named', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley', '../data/other.txt': 'Rye' });
  await bench.run('ingest', 'docs', '--no-embed', '--data', 'data');
  expect(readFileSync(join(bench.root, 'data/.gitignore'), 'utf8')).toBe('gristmill.db*\n');
  expect((await bench.run('ingest', 'docs', '--data', 'docs/a.md')).stderr).toMatch(/a\.md.* must be a folder/);
  expect((await bench.run('ingest', 'docs', '--data', '')).code).toBe(2);
});
