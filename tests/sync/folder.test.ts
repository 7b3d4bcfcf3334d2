import { readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Gristmill } from '../../src/index.js';
import { FolderSource } from '../../src/sources/folder/folder-source.js';
import { countsOf, Workbench } from './workbench.js';

vi.mock('node:fs', { spy: true });

function filled(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, 'Barley']));
}

test('hidden files, ignored files, packages and lock files are left out without a word', async () => {
  const kept = ['a.md', 'logs/keep.txt', 'sub/b.md', 'sub/build.md'];
  const bench = await Workbench.open({
    ...filled(...kept, '.env.md', '.git/c.md', 'node_modules/p/d.md', '~$report.docx', 'logs/e.txt', 'sub/out/f.md'),
    '.gitignore': '\ufefflogs/*\r\n!logs/keep.txt\r\n',
    'sub/.gitignore': '/out/\n',
  });
  expect(await bench.ingest()).toMatchObject({ added: 4, skipped: 0, warnings: [] });
  expect(await bench.listed()).toEqual(kept);

  expect(countsOf(await bench.write({ '.gitignore': 'logs\n' }).ingest())).toEqual({ deleted: 1, unchanged: 3 });
});

test('the data folder is left out, whatever its name', async () => {
  const bench = await Workbench.open(filled('a.md', 'index/stray.md'));
  const mill = await Gristmill.open({ data: bench.path('index') });
  expect(countsOf(await mill.ingest(bench.docs, { embed: false }))).toEqual({ added: 1 });
  await mill.close();
});

test('links are not followed, and are named', async () => {
  const bench = await Workbench.open({ ...filled('a.md'), '../outside/secret.md': 'Ergot' });
  symlinkSync('../outside', bench.path('folder'));
  symlinkSync('../outside/secret.md', bench.path('file.md'));
  symlinkSync('.', bench.path('loop'));
  const report = await bench.ingest();
  expect(Object.keys(bench.byFile(report.warnings)).sort()).toEqual(['file.md', 'folder', 'loop']);
  expect(await bench.listed()).toEqual(['a.md']);
});

test('a second folder adds, and a subfolder, a file or another spelling duplicates nothing', async () => {
  const bench = await Workbench.open(filled('x/a.md', 'x/sub/b.md', 'x-y/c.md'));
  symlinkSync('x', bench.path('alias'));
  expect(countsOf(await bench.ingest({}, 'x/sub'))).toEqual({ added: 1 });
  expect(countsOf(await bench.ingest({}, 'x'))).toEqual({ added: 1, unchanged: 1 });
  expect(countsOf(await bench.ingest({}, 'x-y'))).toEqual({ added: 1 });
  expect(countsOf(await bench.ingest({}, 'x/sub/../a.md'))).toEqual({ unchanged: 1 });
  expect(countsOf(await bench.ingest({}, 'alias'))).toEqual({ unchanged: 2 });
  expect((await bench.mill.search('barley')).hits).toHaveLength(3);

  expect(countsOf(await bench.mill.remove(bench.path('x')))).toEqual({ deleted: 2 });
  expect(await bench.listed()).toEqual(['x-y/c.md']);
  expect((await bench.mill.status()).indexes[0].sources).toMatchObject([{ path: bench.path('x-y'), documents: 1 }]);
});

test('a hidden folder that was named stays when its parent is ingested', async () => {
  const bench = await Workbench.open(filled('a.md', '.notes/b.md', '.other/c.md'));
  await bench.ingest({}, '.notes');
  expect(countsOf(await bench.ingest())).toEqual({ added: 1, unchanged: 1 });
});

test('an edit that keeps size and modification time is seen', async () => {
  const bench = await Workbench.open();
  const save = (text: string) => utimesSync(bench.write({ 'a.md': text }).path('a.md'), 1e9, 1e9);
  save('Barley');
  await bench.ingest();
  save('Millet');
  expect(countsOf(await bench.ingest())).toEqual({ modified: 1 });
  expect(await bench.find('millet')).toEqual(['a.md']);
});

test('an unchanged file is not read or written, and a touched one is read once', async () => {
  const bench = await Workbench.open({ ...filled('a.md', 'sub/b.md'), 'empty.txt': '', 'no-extension': '\0' });
  await bench.ingest();
  const read = vi.spyOn(FolderSource.prototype, 'read');
  onTestFinished(() => read.mockRestore());
  const stored = () => ['items', 'entries', 'generations'].map((table) => bench.rows(`SELECT * FROM ${table}`));
  const before = stored();
  expect(countsOf(await bench.ingest())).toEqual({ unchanged: 2, skipped: 2 });
  expect(read).not.toHaveBeenCalled();
  expect(stored()).toEqual(before);

  utimesSync(bench.path('a.md'), 1e9, 1e9);
  for (let run = 0; run < 2; run++) expect(await bench.ingest()).toMatchObject({ unchanged: 2, chunks: 0 });
  expect(read).toHaveBeenCalledTimes(1);
});

test('a file may become a folder, and a folder a file', async () => {
  const bench = await Workbench.open(filled('a.md', 'b.md/inner.md'));
  await bench.ingest();
  for (const name of ['a.md', 'b.md']) bench.delete(name);
  expect(countsOf(await bench.write(filled('a.md/inner.md', 'b.md')).ingest())).toEqual({ added: 2, deleted: 2 });
  expect(await bench.listed()).toEqual(['a.md/inner.md', 'b.md']);
});

test.each([
  [{ include: ['*.MD'] }, ['a.md', 'drafts/c.md', 'sub/drafts/d.md']],
  [{ include: ['sub'] }, ['sub/drafts/d.md']],
  [{ exclude: ['drafts/'] }, ['a.md', 'b.txt']],
  [{ exclude: ['./drafts/**'] }, ['a.md', 'b.txt', 'sub/drafts/d.md']],
  [{ include: ['*.{md,txt}'], exclude: ['a.*', 'sub'] }, ['b.txt', 'drafts/c.md']],
  [{ include: ['*.pdf'] }, []],
])('%j leaves %j', async (globs, names) => {
  const bench = await Workbench.open(filled('a.md', 'b.txt', 'drafts/c.md', 'sub/drafts/d.md'));
  await bench.ingest();
  expect((await bench.ingest(globs)).errors).toEqual([]);
  expect(await bench.listed()).toEqual(names);
});

test('odd names stay names', async () => {
  const names = ["it's 100%_.md", 'line\nbreak.md', 'ünï 水/[a]*.md'];
  const bench = await Workbench.open(filled(...names));
  await bench.ingest();
  expect(countsOf(await bench.ingest())).toEqual({ unchanged: 3 });
  expect(await bench.listed()).toEqual(names);
});

test('a subfolder that cannot be listed keeps its documents, while the rest is synced', async () => {
  const bench = await Workbench.open(filled('a.md', 'b.md', 'sub/c.md', 'sub/deep/d.md'));
  await bench.ingest();
  bench.delete('a.md');
  // Permissions would not stop the superuser, so the refusal is staged.
  const { readdirSync: list } = await vi.importActual<typeof import('node:fs')>('node:fs');
  vi.mocked(readdirSync).mockImplementation((path, options) => {
    if (path === bench.path('sub')) throw new Error('EACCES: permission denied');
    return list(path, options);
  });
  onTestFinished(() => void vi.mocked(readdirSync).mockReset());
  const report = await bench.ingest();
  expect(bench.byFile(report.errors)).toEqual({ sub: expect.stringContaining('cannot be read') });
  expect(await bench.listed()).toEqual(['b.md', 'sub/c.md', 'sub/deep/d.md']);
});
