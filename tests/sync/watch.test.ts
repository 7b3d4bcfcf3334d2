import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { IngestOptions, JobReport } from '../../src/index.js';
import { EmbeddingServer } from './embedding-server.js';
import { PATIENTLY, Workbench } from './workbench.js';

/** Resolves after the first job. The watch ends when the test closes the library. */
async function watching(bench: Workbench, options: IngestOptions = { embed: false }, name = '.') {
  const reports: JobReport[] = [];
  void (async () => {
    for await (const report of bench.mill.watch(bench.path(name), options)) reports.push(report);
  })();
  await expect.poll(() => reports.length, PATIENTLY).toBe(1);
  return reports;
}

test('new, edited and deleted files are followed, in new folders too', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  await watching(bench);
  bench.write({ 'new/deep/b.md': 'Rye' });
  await expect.poll(() => bench.find('rye'), PATIENTLY).toEqual(['new/deep/b.md']);
  bench.write({ 'new/deep/b.md': 'Oats' });
  await expect.poll(() => bench.find('oats'), PATIENTLY).toEqual(['new/deep/b.md']);
  bench.write({ '.gitignore': 'a.md' });
  await expect.poll(() => bench.listed(), PATIENTLY).toEqual(['new/deep/b.md']);
  bench.delete('new');
  await expect.poll(() => bench.listed(), PATIENTLY).toEqual([]);
});

test('a moved file or folder costs no model call, and is still followed', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley', 'sub/deep/b.md': 'Rye' });
  const server = await EmbeddingServer.start();
  await watching(bench, { embedding: server.model() });
  server.take();
  bench.move('a.md', 'sub/c.md');
  bench.move('sub', 'other');
  await expect.poll(() => bench.listed(), PATIENTLY).toEqual(['other/c.md', 'other/deep/b.md']);
  expect(server.take()).toEqual([]);
  bench.write({ 'other/deep/b.md': 'Oats' });
  await expect.poll(() => bench.find('oats'), PATIENTLY).toEqual(['other/deep/b.md']);
});

test('a folder that goes away keeps its documents, and is followed again when it returns', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  const reports = await watching(bench);
  renameSync(bench.docs, join(bench.root, 'away'));
  await expect.poll(() => reports.at(-1)?.status, PATIENTLY).toBe('failed');
  expect(await bench.listed()).toEqual(['a.md']);
  renameSync(join(bench.root, 'away'), bench.docs);
  await expect.poll(() => reports.at(-1)?.status, PATIENTLY).toBe('succeeded');
  bench.write({ 'b.md': 'Rye' });
  await expect.poll(() => bench.listed(), PATIENTLY).toEqual(['a.md', 'b.md']);
});

test('a single file is followed through an editor replacing it', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  await watching(bench, { embed: false }, 'a.md');
  for (const word of ['rye', 'oats']) {
    bench.write({ 'draft.tmp': word }).move('draft.tmp', 'a.md');
    await expect.poll(() => bench.find(word), PATIENTLY).toEqual(['a.md']);
  }
});

test('a link is followed to its new target, and a hidden folder that was named is watched', async () => {
  const bench = await Workbench.open({ 'v1/a.md': 'Barley', 'v2/b.md': 'Rye', 'x/.notes/c.md': 'Oats' });
  symlinkSync('v1', bench.path('live'));
  await bench.ingest({}, 'x/.notes');
  await watching(bench, { embed: false }, 'live');
  await watching(bench, { embed: false }, 'x');
  symlinkSync('v2', bench.path('next'));
  bench.move('next', 'live');
  await expect.poll(() => bench.listed(), PATIENTLY).toEqual(['v2/b.md', 'x/.notes/c.md']);
  bench.write({ 'v2/b.md': 'Spelt', 'x/.notes/c.md': 'Spelt' });
  await expect.poll(() => bench.find('spelt'), PATIENTLY).toHaveLength(2);
});
