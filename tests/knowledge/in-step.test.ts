import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { LocalFiles } from '../../src/sync/knowledge/local/files.js';
import { LocalTables } from '../../src/sync/knowledge/local/tables.js';
import { DELETES, Project } from '../support/definitions.js';
import {
  BOOKS,
  blobs,
  book,
  column,
  contentsOf,
  filesIn,
  freshContents,
  projecting,
  storeOf,
  table,
  waitingPayloads,
  withDatabase,
} from './support.js';

afterEach(() => void vi.restoreAllMocks());

/** A folder that lists as empty deletes nothing. */
const STAYS = { 'stays.json': '{"id": "stays"}' };
const TWO = { 'a.json': book('a', 'A', ['one', 'two'], ['first']), 'b.json': book('b', 'B', ['three'], ['second']) };

async function synced(project: Project, options = {}) {
  const report = await project.run(options);
  expect([report.status, report.errors]).toEqual(['succeeded', []]);
  return report;
}

async function filled(files: Record<string, string> = TWO, definitions = projecting([BOOKS])) {
  const project = await Project.open(definitions, files);
  await synced(project);
  return { project, store: storeOf(project) };
}

const execute = (store: string, statement: string) =>
  withDatabase(join(store, 'tables.db'), (one) => one.exec(statement));

test('an edit writes only what it changed, and nothing stays in the outbox', async () => {
  const { project, store } = await filled();
  execute(
    store,
    'CREATE TABLE log (text); CREATE TRIGGER t AFTER INSERT ON Pages BEGIN INSERT INTO log VALUES (new.text); END',
  );
  const picture = join(store, 'images/a/normalized_images_0.jpg');
  const { mtimeMs } = statSync(picture);
  await synced(project.write({ 'a.json': book('a', 'A', ['one', 'edited'], ['first']) }).delete('b.json'));
  expect(column(store, 'SELECT text FROM log')).toEqual(['edited']);
  expect(column(store, 'SELECT text FROM Pages ORDER BY PageId')).toEqual(['one', 'edited']);
  expect(statSync(picture).mtimeMs).toBe(mtimeMs);
  expect(existsSync(join(store, 'images/b'))).toBe(false);
  expect(waitingPayloads(project)).toBe(0);
});

test('a failed delivery is an error, and the next run delivers though nothing changed', async () => {
  const project = await Project.open(projecting([BOOKS]), TWO);
  const knowledgeStore = join(project.root, 'out');
  writeFileSync(knowledgeStore, 'a file is in the way');
  const failed = await project.run({ knowledgeStore });
  expect(failed).toMatchObject({ status: 'failed', added: 2 });
  expect(failed.errors).toEqual([
    { id: 'indexer', message: expect.stringMatching(/out could not be written: E[A-Z]+/) },
  ]);
  rmSync(knowledgeStore);
  expect(await synced(project, { knowledgeStore })).toMatchObject({ unchanged: 2, modified: 0 });
  expect(contentsOf(knowledgeStore)).toEqual(await freshContents(project));
});

test.each([
  ['the folder', 2, (store: string) => rmSync(store, { recursive: true })],
  ['a table', 2, (store: string) => execute(store, 'DROP TABLE Pages')],
  ['a row', 1, (store: string) => execute(store, "DELETE FROM Pages WHERE text = 'two'")],
  ['a file', 1, (store: string) => rmSync(join(store, 'images/b/normalized_images_0.jpg'))],
])('the next run fills in %s that was deleted', async (_what, modified, damage) => {
  const { project, store } = await filled();
  const before = contentsOf(store);
  damage(store);
  expect(await synced(project)).toMatchObject({ modified });
  expect(contentsOf(store)).toEqual(before);
  expect(await synced(project)).toMatchObject({ modified: 0 });
});

test("a dropped projection goes, and what is the user's stays", async () => {
  const { project, store } = await filled();
  execute(store, 'CREATE TABLE mine (x); CREATE VIEW titles AS SELECT title FROM Books');
  writeFileSync(join(store, 'images/notes.txt'), 'mine');
  mkdirSync(join(store, 'empty'));
  project.define(projecting([{ tables: [table('Books', '/document/book/pages/*')] }]));
  await synced(project);
  expect(column(store, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1")).toEqual(['Books', 'mine']);
  expect(column(store, 'SELECT title FROM titles')).toEqual([null, null, null]);
  expect(filesIn(store)).toEqual({ empty: null, images: null, 'images/notes.txt': 'mine' });
});

test('a store that is left stays as it is, and catches up when it is used again', async () => {
  const { project, store } = await filled();
  const before = contentsOf(store);
  const knowledgeStore = join(project.root, 'out');
  const { warnings } = await synced(project.delete('b.json'), { knowledgeStore });
  expect(warnings.map(({ message }) => message).join()).toContain('no longer kept in step');
  expect(contentsOf(store)).toEqual(before);
  await synced(project);
  expect(contentsOf(store)).toEqual(contentsOf(knowledgeStore));
  expect(column(store, 'SELECT title FROM Books')).toEqual(['A']);
});

test('documents that wait for a reset are reported missing from a new store', async () => {
  const indexer = { cache: { storageConnectionString: 'unused', enableReprocessing: false } };
  const { project } = await filled(TWO, projecting([BOOKS], {}, { indexer }));
  const knowledgeStore = join(project.root, 'out');
  for (const _run of [1, 2]) {
    expect((await project.run({ knowledgeStore })).errors[0].message).toMatch(/of 2 of the documents.*gristmill reset/);
  }
  await project.mill.reset(project.definitions, project.options());
  await synced(project, { knowledgeStore });
  expect(column(knowledgeStore, 'SELECT title FROM Books ORDER BY 1')).toEqual(['A', 'B']);
});

test("of two documents with one key, the store has the index's, and then the other", async () => {
  const { project, store } = await filled(
    { 'a.json': book('k', 'A', ['one', 'two'], ['first']) },
    projecting([BOOKS], {}, { fields: { title: 'Edm.String' }, outputs: { title: '/document/book/title' } }),
  );
  await synced(project.write({ 'b.json': book('k', 'B', ['three'], ['second']) }));
  expect(column(store, 'SELECT title || text FROM Books JOIN Pages USING (BookId)')).toEqual(['Bthree']);
  expect(await project.entries()).toEqual([{ id: 'k', title: 'B' }]);
  await synced(project.delete('b.json'));
  expect(column(store, 'SELECT title || text FROM Books JOIN Pages USING (BookId) ORDER BY 1')).toEqual([
    'Aone',
    'Atwo',
  ]);
  expect(readFileSync(join(store, 'images/k/normalized_images_0.jpg'), 'utf8')).toBe('first');
  expect(waitingPayloads(project)).toBe(0);
});

test('indexers that share a skillset share its store, even with the same keys in two indexes', async () => {
  const project = await Project.open(projecting([BOOKS]), { ...STAYS, 'a.json': book('k', 'A', [], ['same']) });
  const more = join(project.root, 'more');
  mkdirSync(more);
  writeFileSync(join(more, 'b.json'), book('k', 'B', [], ['same']));
  project.save('datasource-2', { name: 'more', type: 'azureblob', container: { name: 'more' }, ...DELETES });
  project.save('index-2', { name: 'others', fields: [{ name: 'id', type: 'Edm.String', key: true }] });
  project.save('indexer-2', {
    name: 'second',
    dataSourceName: 'more',
    skillsetName: 'skills',
    targetIndexName: 'others',
    parameters: { configuration: { parsingMode: 'json' } },
  });
  const options = { mounts: { docs: project.docs, more } };
  const store = storeOf(project);
  await Promise.all(['indexer', 'second'].map((indexer) => synced(project, { ...options, indexer })));
  expect(column(store, 'SELECT title FROM Books ORDER BY 1')).toEqual(['A', 'B']);
  writeFileSync(join(more, 'b.json'), book('k', 'B', [], ['different']));
  const { warnings } = await synced(project, options);
  expect(warnings.map(({ message }) => message).join()).toContain('it has the images of one of them');
  writeFileSync(join(more, 'b.json'), book('k', 'B', [], ['same']));
  await synced(project.delete('a.json'), options);
  expect(column(store, 'SELECT title FROM Books')).toEqual(['B']);
  expect(filesIn(store)).toMatchObject({ 'images/k/normalized_images_0.jpg': 'same' });
});

const LAYOUTS = [
  [BOOKS],
  [{ tables: [BOOKS.tables[0]] }],
  [{ ...BOOKS, tables: [table('books', '/document/book'), table('Leaves', '/document/book/pages/*')] }],
  [
    { tables: [BOOKS.tables[1]], files: [blobs('pictures', '/document/normalized_images/*')] },
    { objects: BOOKS.objects },
  ],
];

/** Has the nth change of the destination fail, once it has been made. */
function failAt(nth: number) {
  let calls = 0;
  for (const { prototype } of [LocalTables, LocalFiles]) {
    for (const method of ['create', 'drop', 'write', 'remove'] as const) {
      const real: any = prototype[method];
      vi.spyOn(prototype as any, method).mockImplementation(async function (this: unknown, ...parameters: unknown[]) {
        await real.apply(this, parameters);
        if (calls++ === nth) throw new Error('the power went');
      });
    }
  }
}

test('after any history, a synced store equals a fresh one', async () => {
  const few = fc.array(fc.constantFrom('x', 'y', 'z'), { maxLength: 3 });
  const file = fc.constantFrom('a.json', 'b.json', 'c.json');
  const content = fc
    .tuple(fc.constantFrom('k', 'l'), fc.constantFrom('007', 'A', 7, null), few, few)
    .map((parts) => book(...parts));
  const step = fc.record({
    edits: fc.array(fc.tuple(file, fc.option(content, { freq: 3 })), { minLength: 1, maxLength: 3 }),
    layout: fc.option(fc.constantFrom(...LAYOUTS), { freq: 2 }),
    failure: fc.option(fc.nat(4), { freq: 2 }),
    damage: fc.constantFrom(undefined, undefined, undefined, '', 'tables.db', 'images/k'),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 6 }), async (steps) => {
    const project = await Project.open(projecting(LAYOUTS[0]), STAYS);
    for (const [at, { edits, layout, failure, damage }] of steps.entries()) {
      for (const [name, text] of edits) text ? project.write({ [name]: text }) : project.delete(name);
      if (layout) project.define(projecting(layout));
      if (damage !== undefined) rmSync(join(storeOf(project), damage), { recursive: true, force: true });
      if (failure !== null && at < steps.length - 1) {
        failAt(failure);
        await project.run().finally(() => vi.restoreAllMocks());
      } else {
        await synced(project);
        expect(contentsOf(storeOf(project))).toEqual(await freshContents(project));
      }
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 10, endOnFailure: true });
});
