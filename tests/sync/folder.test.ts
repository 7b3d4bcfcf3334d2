import { readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Gristmill } from '../../src/index.js';
import { FolderSource } from '../../src/sources/folder/folder-source.js';
import { EmbeddingServer } from './embedding-server.js';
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

test('globs that leave nothing give a warning, and what is no glob is refused', async () => {
  const bench = await Workbench.open(filled('a.md'));
  expect((await bench.ingest({ include: ['*.pdf'] })).warnings[0].message).toContain('--include');
  await expect(bench.ingest({ include: ['*.pdf,*.md'] })).rejects.toThrow('looks like a list');
  await expect(bench.ingest({ include: 'drafts' as never })).rejects.toThrow('must be arrays');
});

test('a glob may be any name, or a path as a shell completes it', async () => {
  const names = ['old (1)', 'a|b', 'c++', '[x]', '@(y)', '"z"', 'near', 'far'];
  const bench = await Workbench.open(filled('kept.md', ...names.map((name) => `${name}/a.md`)));
  const globs = [...names.slice(0, -2), 'docs/near', bench.path('far')];
  await bench.run('ingest', 'docs', '--no-embed', ...globs.flatMap((glob) => ['--exclude', glob]));
  expect(await bench.listed()).toEqual(['kept.md']);
});

test('.gitignore means what it does to git', async () => {
  const bench = await Workbench.open({
    ...filled('Notes.md', 'Downloads/a.md', 'build/b.md', 'sub/build/c.md', 'sub/build/d.txt', 's[1]/build/e.md'),
    '.gitignore': 'notes.md\ndownloads/\nbuild/\n*.txt\n',
    'sub/.gitignore': '!build/\n',
    's[1]/.gitignore': '!build/\n',
  });
  await bench.ingest();
  const otherCase = process.platform === 'linux' ? ['Downloads/a.md', 'Notes.md'] : [];
  expect(await bench.listed()).toEqual([...otherCase, 's[1]/build/e.md', 'sub/build/c.md']);
  expect(countsOf(await bench.ingest({}, 'sub/build'))).toEqual({ unchanged: 1 });
});

test('of a folder and one within it, the one whose globs were given last decides', async () => {
  const bench = await Workbench.open(filled('a.md', 'hr/b.md', 'hr/c.txt', '../other/d.md'));
  await bench.ingest();
  await bench.ingest({}, 'hr');
  await bench.ingest({ exclude: ['hr'] });
  expect(await bench.listed()).toEqual(['a.md']);

  await bench.ingest({ include: ['*.md'] }, 'hr');
  expect(countsOf(await bench.ingest({ exclude: ['hr'] }))).toEqual({ unchanged: 2 });
  const server = await EmbeddingServer.start();
  await bench.ingest({ embedding: server.model() }, '../other');
  expect(countsOf(await bench.ingest({ embedding: server.model('second') }, '../other'))).toEqual({ modified: 3 });
});

test('a named folder that lists as empty keeps its documents, though the folder around it is named too', async () => {
  const bench = await Workbench.open(filled('a.md', 'b.md', 'mount/c.md', 'mount/deep/d.md'));
  const ingestBoth = () => bench.mill.ingest([bench.docs, bench.path('mount')], { embed: false });
  await ingestBoth();
  for (const name of ['a.md', 'mount/c.md', 'mount/deep']) bench.delete(name);
  const report = await ingestBoth();
  expect(countsOf(report)).toEqual({ deleted: 1, unchanged: 1 });
  expect(bench.byFile(report.errors)).toEqual({ mount: expect.stringContaining('2 documents were kept') });
  expect(countsOf(await bench.ingest())).toEqual({ deleted: 2, unchanged: 1 });
});

test('a named path that comes to lead elsewhere replaces what it held, unless it now holds nothing', async () => {
  const bench = await Workbench.open(filled('live/a.md', 'v2/b.md', 'empty/.keep'));
  const pointAt = (target: string) => {
    bench.delete('live');
    symlinkSync(target, bench.path('live'));
    return bench.ingest({}, 'live');
  };
  await bench.ingest({}, 'live');
  bench.move('live', 'v1');
  expect(countsOf(await pointAt('v1'))).toEqual({ added: 1, deleted: 1 });
  expect(await pointAt('empty')).toMatchObject({ status: 'failed', deleted: 0 });
  await pointAt('v2');
  expect(await bench.listed()).toEqual(['v2/b.md']);
  bench.delete('live');
  expect(countsOf(await bench.mill.remove(bench.path('live')))).toEqual({ deleted: 1 });
});

test('a source that has become a link can be removed, and its target stays', async () => {
  const bench = await Workbench.open(filled('old/a.md'));
  await bench.ingest({}, 'old');
  bench.move('old', 'new');
  symlinkSync('new', bench.path('old'));
  await bench.ingest({}, 'new');
  await bench.mill.remove(bench.path('old'));
  expect(await bench.listed()).toEqual(['new/a.md']);
});

test('a file that goes between listing and reading is skipped, and deletes nothing', async () => {
  const bench = await Workbench.open(filled('a.md'));
  await bench.ingest();
  const read = vi.spyOn(FolderSource.prototype, 'read').mockImplementationOnce(function (this: FolderSource, item) {
    bench.delete('a.md');
    return this.read(item);
  });
  onTestFinished(() => read.mockRestore());
  expect(await bench.write({ 'a.md': 'Rye' }).ingest()).toMatchObject({ status: 'succeeded', skipped: 1, deleted: 0 });
});
