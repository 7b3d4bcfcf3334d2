// Guarantees 2 to 10, each by its number in docs/sync.md.
import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite/sqlite-store.js';
import { Job } from '../../src/sync/job.js';
import { Prose } from '../chunk/prose.js';
import { compound, docx, pdf, photocopy, wordParagraph } from '../crack/fixtures.js';
import { temporaryFolder } from '../models/support.js';
import { writeTinyModel } from '../models/tiny-model.js';
import { EmbeddingServer, STALLING_BOOK } from './embedding-server.js';
import { countsOf, PATIENTLY, Workbench } from './workbench.js';

async function withServer(files: Parameters<typeof Workbench.open>[0]) {
  const [bench, server] = [await Workbench.open(files), await EmbeddingServer.start()];
  return { bench, server, embedding: server.model() };
}

function book(seed: number, paragraphs: number): string {
  const prose = new Prose(seed);
  return Array.from({ length: paragraphs }, () => prose.sentences(1 + prose.below(8))).join('\n\n');
}

describe('2. a document changes atomically', () => {
  test('a version that cannot be parsed leaves the old one, and is tried again on every run', async () => {
    const bench = await Workbench.open({ 'a.docx': docx(wordParagraph('Barley')) });
    await bench.ingest();
    bench.write({ 'a.docx': docx(wordParagraph('Millet')).subarray(0, 200) });
    for (const report of [await bench.ingest(), await bench.ingest()]) {
      expect(report).toMatchObject({ status: 'failed', failed: 1, deleted: 0 });
      expect(bench.byFile(report.errors)).toEqual({ 'a.docx': expect.stringMatching(/corrupt.*earlier version/) });
    }
    expect(await bench.find('barley')).toEqual(['a.docx']);

    bench.write({ 'a.docx': docx(wordParagraph('Millet')) });
    expect(countsOf(await bench.ingest())).toEqual({ modified: 1 });
    expect([await bench.find('barley'), await bench.find('millet')]).toEqual([[], ['a.docx']]);
  });

  test('one chunk that cannot be embedded keeps the whole new version out, and no other document', async () => {
    const { bench, server, embedding } = await withServer({ 'a.md': 'Barley' });
    await bench.ingest({ embedding });
    bench.write({ 'a.md': `Millet\n\n${book(1, 400)}\n\nErgot`, 'b.md': 'Rye' });
    server.refuse('Ergot');
    const report = await bench.ingest({ embedding });
    expect(countsOf(report)).toEqual({ added: 1, failed: 1 });
    expect(bench.byFile(report.errors)['a.md']).toMatch(/^embed: .*no Ergot here/);
    expect([await bench.find('barley'), await bench.find('millet')]).toEqual([['a.md'], []]);

    server.mend();
    const retry = await bench.ingest({ embedding });
    expect(countsOf(retry)).toEqual({ modified: 1, unchanged: 1 });
    expect(retry.skills.embed.cached).toBeGreaterThan(0);
  });

  test('searches during a run in another process see one version or the other', async () => {
    const version = (word: string) => Array.from({ length: 3000 }, (_, at) => `# Part ${at}\n\n${word}`).join('\n\n');
    const bench = await Workbench.open({ 'a.md': version('barley') });
    const { chunks } = await bench.ingest();
    bench.write({ 'a.md': version('millet') });
    const { child, ended } = bench.start('ingest', 'docs', '--no-embed', '--json');
    const seen = new Set<string>();
    for (let isLast = false; !isLast; await new Promise(setImmediate)) {
      isLast = child.exitCode !== null;
      const { hits } = await bench.mill.search('barley millet', { top: 10_000 });
      seen.add(`${hits.length} ${[...new Set(hits.map(({ text }) => text.slice(-6)))]}`);
    }
    expect([...seen]).toEqual([`${chunks} barley`, `${JSON.parse((await ended).stdout).chunks} millet`]);
  });

  test('a job that another has taken over can commit nothing', async () => {
    const store = await openSqliteStore(temporaryFolder());
    const stale = await Job.start(store, { index: 'default' });
    await Job.start(store, { index: 'default' });
    const write = stale.commit((sql) => sql.run("INSERT INTO sources VALUES ('default', '/late', '{}')"));
    await expect(write).rejects.toMatchObject({ code: 'superseded' });
    expect(await store.read((sql) => sql.all('SELECT * FROM sources'))).toEqual([]);
    await store.close();
  });
});

describe('3. acknowledged means durable', () => {
  test('every commit is synced to disk', async () => {
    const store = await openSqliteStore(temporaryFolder());
    expect(await store.write((sql) => sql.all('PRAGMA synchronous'))).toEqual([{ synchronous: 2 }]);
    await store.close();
  });

  test('what a killed job had counted is there, and the next run does the rest', async () => {
    const { bench, server, embedding } = await withServer({ 'a.md': 'Barley', 'z.md': STALLING_BOOK });
    const stalled = server.stallOn('Ergot');
    const { child, ended } = bench.start('ingest', 'docs', '--embedding', embedding);
    await stalled;
    await expect.poll(async () => (await bench.mill.jobs()).jobs, PATIENTLY).toMatchObject([{ added: 1 }]);
    expect((await bench.mill.jobs()).jobs[0].status).toBe('running');
    child.kill('SIGKILL');
    await ended;

    expect((await bench.mill.jobs()).jobs).toMatchObject([{ status: 'interrupted', added: 1, chunks: 1 }]);
    expect(await bench.listed()).toEqual(['a.md']);
    server.mend();
    expect(countsOf(await bench.ingest({ embedding }))).toEqual({ added: 1, unchanged: 1 });
  });
});

describe('4. only a complete listing deletes', () => {
  test.each<[string, (bench: Workbench) => unknown]>([
    ['missing', () => {}],
    ['empty', (bench) => mkdirSync(bench.docs)],
    ['left with empty folders and hidden files', (bench) => bench.write({ 'sub/.DS_Store': 'x' })],
    ['a broken link', (bench) => symlinkSync(join(bench.root, 'gone'), bench.docs)],
  ])('a once-filled folder that is now %s keeps its documents until it is removed', async (_, replace) => {
    const bench = await Workbench.open({ 'a.md': 'Barley', 'sub/b.md': 'Rye' });
    await bench.ingest();
    bench.delete('.');
    replace(bench);
    const report = await bench.ingest();
    expect(report).toMatchObject({ status: 'failed', deleted: 0 });
    expect(report.errors.at(-1)?.message).toMatch(/2 documents were kept.*gristmill remove/);
    expect(await bench.listed()).toEqual(['a.md', 'sub/b.md']);

    expect(countsOf(await bench.mill.remove(bench.docs))).toEqual({ deleted: 2 });
    expect(await bench.listed()).toEqual([]);
  });
});

describe('5. deleted means gone', () => {
  test('from results, vectors and the cache, but for what another document shares', async () => {
    const { bench, embedding } = await withServer({ 'a.md': book(1, 30), 'b.md': 'Rye', 'c.md': 'Rye' });
    await bench.ingest({ embedding });
    bench.delete('a.md');
    bench.delete('b.md');
    expect(countsOf(await bench.ingest({ embedding }))).toEqual({ deleted: 2, unchanged: 1 });
    for (const mode of ['keyword', 'vector', 'hybrid'] as const) {
      expect(await bench.find('the rye', { mode })).toEqual(['c.md']);
    }
    const sizes = () => ['entries', 'vectors', 'results'].map((table) => bench.rows(`SELECT 1 FROM ${table}`).length);
    expect(sizes()).toEqual([1, 1, 1]);
    await bench.mill.remove(bench.docs);
    expect(sizes()).toEqual([0, 0, 0]);
  });

  test('a file that is emptied loses its old version', async () => {
    const bench = await Workbench.open({ 'a.md': 'Barley' });
    await bench.ingest();
    expect(countsOf(await bench.write({ 'a.md': '' }).ingest())).toEqual({ skipped: 1 });
    expect(await bench.listed()).toEqual([]);
  });
});

describe('6. work follows change', () => {
  test('a copy, a moved file and a renamed folder cost no model call', async () => {
    const { bench, server, embedding } = await withServer({ 'a.md': book(1, 40), 'sub/copy.md': book(1, 40) });
    const { chunks, skills } = await bench.ingest({ embedding });
    expect(server.take()).toHaveLength(chunks / 2);
    expect(skills.embed).toMatchObject({ ran: chunks / 2, cached: chunks / 2 });

    bench.move('a.md', 'deep/er/b.md');
    bench.move('sub', 'other');
    expect(countsOf(await bench.ingest({ embedding }))).toEqual({ added: 2, deleted: 2 });
    expect(server.take()).toEqual([]);
  });

  test('a sentence at the top of a long file costs four chunks at most', async () => {
    const { bench, server, embedding } = await withServer({ 'a.txt': book(2, 300) });
    expect((await bench.ingest({ embedding })).chunks).toBeGreaterThan(50);
    server.take();
    await bench.write({ 'a.txt': `A new opening line. ${book(2, 300)}` }).ingest({ embedding });
    expect(server.take().length).toBeOneOf([1, 2, 3, 4]);
  });

  test('an interrupted book resumes, even after a job on another folder', async () => {
    const { bench, server, embedding } = await withServer({ 'a.txt': STALLING_BOOK });
    const stopper = new AbortController();
    void server
      .stallOn('Ergot')
      .then(() => vi.waitUntil(() => bench.rows('SELECT 1 FROM results').length, PATIENTLY))
      .then(() => stopper.abort());
    const first = await bench.ingest({ embedding, signal: stopper.signal });
    expect(first).toMatchObject({ status: 'interrupted', added: 0, failed: 0, errors: [] });
    expect(first.skills.embed.ran).toBeGreaterThan(0);

    server.mend();
    await bench.write({ '../other/b.md': 'Rye' }).ingest({ embedding }, '../other');
    const { chunks, skills } = await bench.ingest({ embedding });
    expect(skills.embed).toMatchObject({ cached: first.skills.embed.ran, ran: chunks - first.skills.embed.ran });
  });

  test('a scan is read after the rest is searchable, and once however it moves', async () => {
    const scan = photocopy(await pdf(({ page }) => page('The miller gets up very early to look at the river.')));
    const bench = await Workbench.open({ 'a.png': scan, 'z.md': 'Barley' });
    let duringOcr: Promise<string[]> | undefined;
    const report = await bench.ingest({
      onProgress({ phase }) {
        if (phase === 'ocr') duringOcr ??= bench.listed();
      },
    });
    expect(await duringOcr).toEqual(['z.md']);
    expect(report.skills.ocr).toMatchObject({ ran: 1, cached: 0 });

    bench.move('a.png', 'b.png');
    expect((await bench.ingest()).skills.ocr).toMatchObject({ ran: 0, cached: 1 });
    expect(await bench.find('miller')).toEqual(['b.png']);
  });
});

describe('7 and 8. nothing fails silently, and one bad document costs one document', () => {
  test('each bad file is named with its cause, on every run, and the rest is indexed', async () => {
    const bench = await Workbench.open({
      'good.md': 'Barley',
      'cut.pdf': (await pdf(({ page }) => page('Rye'))).subarray(0, 100),
      'locked.docx': compound({ EncryptedPackage: new Uint8Array(8) }),
      'huge.txt': 'oats '.repeat(300_000),
      'empty.txt': '',
      'film.mp4': 'x',
    });
    for (const good of ['added', 'unchanged']) {
      const report = await bench.ingest({ maxFileMegabytes: 1 });
      expect(countsOf(report)).toEqual({ [good]: 1, failed: 3, skipped: 2 });
      expect(bench.byFile(report.errors)).toEqual({
        'cut.pdf': expect.stringContaining('corrupt'),
        'locked.docx': expect.stringContaining('password'),
        'huge.txt': expect.stringContaining('the limit is 1 MB'),
      });
      expect(bench.byFile(report.warnings)).toEqual({
        'empty.txt': 'skipped: the file is empty',
        'film.mp4': 'skipped: unsupported file type .mp4',
      });
      expect((await bench.mill.jobs()).jobs[0]).toEqual(report);
    }
    expect(await bench.listed()).toEqual(['good.md']);
  });

  test('a parser that stalls is ended, and the file is named', async () => {
    const bench = await Workbench.open({ 'slow.md': 'Some *words*\n\n'.repeat(500_000) });
    const { errors } = await bench.ingest({ parseTimeoutSeconds: 0.001 });
    expect(bench.byFile(errors)).toEqual({ 'slow.md': expect.stringContaining('timed out') });
  });

  test('no text is cut off, even where there is no place to break', async () => {
    const text = new Prose(4).words(5000).replaceAll(' ', '');
    const { bench, server, embedding } = await withServer({ 'a.txt': text });
    await bench.ingest({ embedding });
    const { hits } = await bench.mill.search('*', { top: 1000 });
    expect(hits.map((hit) => hit.text).join('')).toBe(text);
    expect(server.take().sort()).toEqual(hits.map((hit) => hit.text).sort());
  });
});

describe('9. vectors from different models never mix', () => {
  test('searches use the old model until every source is rebuilt for the new one', async () => {
    const { bench, server, embedding } = await withServer({ 'x/a.md': 'Barley', 'y/b.md': 'Ergot' });
    await bench.ingest({ embedding }, 'x');
    await bench.ingest({ embed: true }, 'y');
    const search = () => bench.mill.search('barley', { mode: 'vector' });
    const before = await search();

    server.refuse('Ergot');
    const unfinished = await bench.ingest({ embedding: server.model('second') }, 'x');
    expect(unfinished.errors.at(-1)?.message).toContain('still use the old copy');
    expect((await bench.mill.status()).indexes).toMatchObject([
      { model: embedding, nextModel: server.model('second') },
    ]);
    expect(await search()).toEqual(before);

    server.mend();
    expect((await bench.ingest({ embed: true }, 'x')).status).toBe('succeeded');
    expect((await bench.mill.status()).indexes).toMatchObject([{ model: server.model('second'), nextModel: null }]);
    const after = await search();
    expect(after.hits[0].score).toBeCloseTo(1);
    expect(after.hits[1].score).not.toBe(before.hits[1].score);
    expect(bench.rows('SELECT 1 FROM vectors')).toHaveLength(2);
  });

  test('new weights in the same folder are another model', async () => {
    const bench = await Workbench.open({ 'a.md': 'Barley', 'b.md': 'Rye' });
    const embedding = join(bench.root, 'tiny');
    await writeTinyModel(embedding, 1);
    await bench.ingest({ embedding });
    await writeTinyModel(embedding, 2);
    expect((await bench.ingest({ embed: true })).skills.embed).toMatchObject({ ran: 2, cached: 0 });
    expect((await bench.mill.search('rye', { mode: 'vector' })).hits[0].score).toBeCloseTo(1);
  });

  test('a run without embedding keeps the vectors it can, and a later run fills the gaps', async () => {
    const { bench, server, embedding } = await withServer({ 'a.md': 'Barley' });
    await bench.ingest({ embedding });
    const report = await bench.write({ 'b.md': 'Rye' }).ingest({ embed: false });
    expect(report.warnings).toMatchObject([{ message: expect.stringContaining('1 of 2 chunks have no vector') }]);
    expect(await bench.find('rye', { mode: 'hybrid' })).toContain('b.md');
    server.take();
    await bench.ingest({ embed: true });
    expect(server.take()).toEqual(['Rye']);
  });
});

describe('10. private by default', () => {
  test('a run with a local model, and its children, open no connection', async () => {
    const scan = photocopy(await pdf(({ page }) => page('The miller gets up very early to look at the river.')));
    const bench = await Workbench.open({ 'a.html': '<img src="http://127.0.0.1:9/a.png">Barley', 'b.png': scan });
    await writeTinyModel(join(bench.root, 'tiny'));
    const log = join(bench.root, 'log');
    mkdirSync(log);
    vi.stubEnv('NODE_OPTIONS', `--require "${join(import.meta.dirname, 'refuse-connections.cjs')}"`);
    vi.stubEnv('CONNECTION_LOG', log);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await bench.run('ingest', 'docs', '--embedding', './tiny')).code).toBe(0);
    expect((await bench.run('search', 'miller')).stdout).toContain('b.png');
    const notes = readdirSync(log);
    expect(notes.filter((name) => name.startsWith('started')).length).toBeGreaterThan(4);
    expect(notes.filter((name) => name.startsWith('connected'))).toEqual([]);
  });

  test('the store is closed to other users, and to git', async () => {
    const bench = await Workbench.open({ 'a.md': 'Barley' });
    await bench.ingest();
    const { dataFolder } = bench.mill;
    const modes = ['', 'gristmill.db', 'gristmill.db-wal'].map((name) => statSync(join(dataFolder, name)).mode & 0o77);
    expect(modes).toEqual([0, 0, 0]);
    expect(readdirSync(dataFolder)).toContain('.gitignore');
  });
});
