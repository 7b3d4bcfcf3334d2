import { existsSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pdf } from '../crack/fixtures.js';
import { serve } from '../models/support.js';
import { EmbeddingServer, STALLING_BOOK } from '../sync/embedding-server.js';
import { PATIENTLY, Workbench } from '../sync/workbench.js';

async function useHub(listener: Parameters<typeof serve>[0]) {
  const hub = await serve(listener);
  vi.stubEnv('HF_ENDPOINT', hub.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  return hub;
}

test('ingest, search, status, jobs and remove, as JSON and as text', async () => {
  const manual = await pdf(({ page }) => [page('Oil the gears.'), page('Dress the millstones every spring.')]);
  const bench = await Workbench.open({ 'manual.pdf': manual, 'notes.md': '# Notes\n\nBarley' });
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await bench.run(...args, '--json');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return JSON.parse(stdout);
  };
  const embedding = (await EmbeddingServer.start()).model();
  const report = await json('ingest', 'docs', '--embedding', embedding);
  expect(report).toMatchObject({
    ...{ status: 'succeeded', added: 2, modified: 0, deleted: 0, unchanged: 0, skipped: 0, failed: 0 },
    ...{ seconds: expect.any(Number), errors: [], warnings: [] },
    skills: { ocr: { ran: 0 }, chunk: { ran: 2 }, embed: { ran: report.chunks, cached: 0 } },
  });
  expect(await json('jobs')).toEqual({ jobs: [report] });
  expect((await json('search', 'dress', 'the millstones', '--top', '1')).hits).toEqual([
    {
      id: expect.any(String),
      source: bench.path('manual.pdf'),
      title: 'manual',
      text: 'Dress the millstones every spring.',
      page: 2,
      score: expect.any(Number),
      fields: expect.objectContaining({ extension: '.pdf', name: 'manual.pdf' }),
    },
  ]);
  expect((await json('search', '*', '--filter', "extension eq '.md'")).hits).toMatchObject([{ title: 'Notes' }]);

  expect((await bench.run('search', 'millstones')).stdout).toMatch(/^1\. docs\/manual\.pdf, page 2 .*\n +Dress the/);
  expect((await bench.run('status')).stdout).toContain('default: 2 documents, 3 chunks, 3 vectors');
  expect((await bench.run('jobs', '1')).stdout).toContain('2 added; 3 chunks written');
  expect((await bench.run('remove', 'docs/notes.md')).stdout).toContain('1 deleted');
  expect((await json('status')).indexes).toMatchObject([{ documents: 1, model: embedding }]);
});

test.each([
  [2, 'grind', /unknown command/],
  [2, 'ingest', /missing required argument/],
  [2, 'ingest docs --index Mine', /cannot name an index/],
  [2, 'ingest docs --no-embed --embedding a/b', /embedding is off/],
  [2, 'ingest docs --embedding word', /is not a model/],
  [2, 'ingest gs://bucket/prefix', /gs:\/\/ sources are not supported/],
  [2, 'search rye --top 0', /above 0/],
  [2, 'search rye --mode fuzzy', /Allowed choices/],
  [1, 'search rye', /no index.*gristmill ingest/],
  [1, 'ingest nowhere', /nowhere: does not exist/],
  [1, 'jobs 7', /no job 7/],
])('exit %i for: %s', async (expected, line, message) => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  const { code, stdout, stderr } = await bench.run(...line.split(' '));
  expect(stdout + stderr).toMatch(message);
  expect(code).toBe(expected);
});

test('commands that only look make no data folder', async () => {
  const bench = await Workbench.open();
  for (const command of ['status', 'jobs', '--help']) expect((await bench.run(command)).code).toBe(0);
  expect(existsSync(bench.mill.dataFolder)).toBe(false);
});

test('a bad file gives exit 1 and is named, and control characters never reach the terminal', async () => {
  const bench = await Workbench.open({ 'bad\x1b[2J.pdf': 'words', 'a.txt': 'Barley \x1b[2J\x9b2J' });
  const ingest = await bench.run('ingest', 'docs', '--no-embed');
  expect(ingest).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/error: docs\/bad.*corrupt.*\n1 added, 1 failed/),
  });
  const search = await bench.run('search', 'barley');
  expect(search.stdout).toContain('Barley');
  expect((ingest.stdout + search.stdout).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test('Ctrl-C keeps finished work, and search works meanwhile', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley', 'z.txt': STALLING_BOOK });
  const server = await EmbeddingServer.start();
  const stalled = server.stallOn('Ergot');
  const { ended, pressCtrlC } = bench.start('ingest', 'docs', '--embedding', server.model(), '--json');
  await stalled;
  const search = async () => (await bench.run('search', 'barley', '--mode', 'keyword')).stdout;
  await expect.poll(search, PATIENTLY).toContain('a.md');
  await expect.poll(() => bench.rows('SELECT 1 FROM results').length, PATIENTLY).toBeGreaterThan(1);
  pressCtrlC();
  const { code, stdout } = await ended;
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { status: 'interrupted', added: 1, failed: 0 }]);

  server.mend();
  const resumed = JSON.parse((await bench.run('ingest', 'docs', '--json')).stdout);
  expect(resumed).toMatchObject({ status: 'succeeded', added: 1, unchanged: 1 });
  expect(resumed.skills.embed.cached).toBeGreaterThan(0);
});

test('Ctrl-C ends a stalled download', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  await useHub((request, response) => {
    const siblings = ['config.json', 'tokenizer.json', 'model.safetensors'].map((rfilename) => ({ rfilename }));
    if (request.url?.startsWith('/api/')) response.end(JSON.stringify({ sha: 'abc', siblings }));
    else run.pressCtrlC();
  });
  const run = bench.start('ingest', 'docs');
  expect(await run.ended).toMatchObject({ code: 1, stdout: expect.stringContaining('Interrupted') });
});

test('--watch reports each change, and ends cleanly on Ctrl-C', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  const { output, ended, pressCtrlC } = bench.start('ingest', 'docs', '--no-embed', '--watch');
  await expect.poll(() => output.stderr, PATIENTLY).toContain('Watching');
  bench.write({ 'a.md': 'Rye' });
  await expect.poll(() => output.stdout, PATIENTLY).toContain('1 modified');
  bench.write({ 'a.md': '' });
  await expect.poll(() => output.stdout, PATIENTLY).toContain('its earlier version was removed');
  pressCtrlC();
  expect((await ended).code).toBe(0);
});

test('without the hub, the error says what to do', async () => {
  const bench = await Workbench.open({ 'a.md': 'Barley' });
  await (await useHub(() => {})).stop();
  const { code, stdout } = await bench.run('ingest', 'docs');
  expect(stdout).toMatch(/Cannot download the model .*--embedding.*--no-embed/);
  expect(code).toBe(1);
  expect((await bench.run('ingest', 'docs', '--no-embed')).code).toBe(0);
});
