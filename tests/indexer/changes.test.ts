// Changes to definitions and sources that must lose nothing, and leave nothing behind.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { DELETES, Project, skill } from '../support/definitions.js';
import { AzureEmbeddingServer } from '../support/endpoints.js';
import { CSV, csv, pairs, suffixServer } from './support.js';

const ROWS = { configuration: CSV, fields: { text: 'Edm.String' } };
const messagesOf = ({ warnings }: { warnings: { message: string }[] }) =>
  warnings.map(({ message }) => message).join('\n');

test('an index is not switched while a document is missing that an abandoned rebuild had', async () => {
  const typed = (a: string, b: string) => ({ configuration: CSV, fields: { a: `Edm.${a}`, b: `Edm.${b}` } });
  const project = await Project.open(typed('String', 'String'), { 'a.csv': 'id,a,b\n1,5,x\n2,x,5' });
  await project.run();
  await project.define(typed('Int32', 'String')).run();
  expect(await project.define(typed('String', 'Int32')).run()).toMatchObject({ status: 'failed' });
  expect(pairs(await project.entries(), 'b')).toEqual(['1:x', '2:5']);
});

test('orphans outlast a new subfield and a failed rebuild, and a plan says when they would go', async () => {
  const fields = (text: object, ...members: string[]) => ({
    configuration: CSV,
    fields: { text, more: { type: 'Edm.ComplexType', fields: members.map((name) => ({ name, type: 'Edm.String' })) } },
  });
  const project = await Project.open(fields({}, 'x'), { 'a.csv': csv('a:apple'), 'b.csv': csv('b:bean') });
  await project.run();
  expect(
    await project
      .delete('b.csv')
      .define(fields({}, 'x', 'y'))
      .run(),
  ).toMatchObject({ orphans: 1, deleted: 0 });
  expect(await project.define(fields({ type: 'Edm.Int32' }, 'x')).run()).toMatchObject({
    status: 'failed',
    deleted: 0,
  });
  expect(await project.entries()).toHaveLength(2);
  project.define(fields({ filterable: false }, 'x'));
  expect(await project.mill.plan(project.definitions, project.options())).toMatchObject({ orphans: 0, deleted: 1 });
  expect(await project.run()).toMatchObject({ orphans: 0, deleted: 1 });
  expect(pairs(await project.entries())).toEqual(['a:apple']);
});

test('a renamed indexer outranks its old documents, which can be removed', async () => {
  const project = await Project.open({ ...ROWS, datasource: DELETES }, { 'a.csv': csv('a:old', 'b:secret') });
  await project.run();
  project.define({ ...ROWS, datasource: DELETES, indexer: { name: 'better' } }).write({ 'a.csv': csv('a:new') });
  expect(messagesOf(await project.run())).toMatch(/gristmill remove --indexer indexer/);
  expect(pairs(await project.entries())).toEqual(['a:new', 'b:secret']);
  expect(await project.cli(['remove', '--indexer', 'indexer'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^2 deleted/),
  });
  expect((await project.run()).warnings).toEqual([]);
  expect(pairs(await project.entries())).toEqual(['a:new']);
});

test('a line that cannot be parsed holds back deletions, and says so', async () => {
  const project = await Project.open({ ...ROWS, configuration: { parsingMode: 'jsonLines' }, datasource: DELETES });
  await project.write({ 'a.jsonl': '{"id":"a"}\n{"id":"b"}' }).run();
  expect(messagesOf(await project.write({ 'a.jsonl': '{"id":"a"}\n{"id":' }).run())).toMatch(
    /1 of its .* until line 2/,
  );
  expect(await project.entries()).toHaveLength(2);
});

test('a deletion marker takes earlier documents of its file, and orphans, with it', async () => {
  const dataDeletionDetectionPolicy = {
    '@odata.type': '#Microsoft.Azure.Search.SoftDeleteColumnDeletionDetectionPolicy',
    softDeleteColumnName: 'gone',
    softDeleteMarkerValue: 'true',
  };
  const [live, marker] = ['{"id":"a"}', '{"id":"a","gone":true}'];
  const open = (parsingMode: string) =>
    Project.open({ configuration: { parsingMode }, datasource: { dataDeletionDetectionPolicy } }, { 'a.json': live });
  const [lines, whole] = [await open('jsonLines'), await open('json')];
  for (const project of [lines, whole]) await project.run();
  await lines.write({ 'a.json': `${live}\n${marker}` }).run();
  await whole.delete('a.json').write({ 'b.json': marker }).run();
  expect([await lines.entries(), await whole.entries()]).toEqual([[], []]);
});

test('a table that cannot be read fails the job, whatever it tolerates', async () => {
  const project = await Project.open();
  const file = join(project.root, 'shop.db');
  new Database(file)
    .exec(`CREATE TABLE t (id, body); INSERT INTO t VALUES ('a', '{');
    CREATE VIEW v AS SELECT id, json_extract(body, '$.x') AS x FROM t`)
    .close();
  project.define({ datasource: { type: 'sqlite', credentials: { connectionString: file }, container: { name: 'v' } } });
  expect(await project.run()).toMatchObject({ status: 'failed', errors: [{ message: expect.stringMatching(/JSON/) }] });
});

test('documents that gave nothing count as stale once the path is mended', async () => {
  const { chain } = await suffixServer();
  const projecting = (sourceContext: string) => {
    const selectors = [
      {
        targetIndexName: 'items',
        parentKeyFieldName: 'aside',
        sourceContext,
        mappings: [{ name: 'text', source: sourceContext }],
      },
    ];
    return {
      ...chain(),
      skillset: { indexProjections: { selectors, parameters: { projectionMode: 'skipIndexingParentDocuments' } } },
    };
  };
  const project = await Project.open(projecting('/document/secnod'), { 'a.csv': csv('a:apple') });
  expect(messagesOf(await project.run())).toMatch(/nothing was projected/);
  expect(await project.define(projecting('/document/second')).run()).toMatchObject({ stale: 1 });
});

test('a vector that passes through a Shaper keeps its model, and an unused --model is named', async () => {
  const server = await AzureEmbeddingServer.start(8);
  const project = await Project.open(
    {
      configuration: CSV,
      fields: { vector: { type: 'Collection(Edm.Single)', dimensions: 8 } },
      skills: [
        skill('#Gristmill.EmbedSkill', { text: '/document/text' }, { embedding: 'embedding' }, { model: 'made/up' }),
        skill('Util.ShaperSkill', { vector: '/document/embedding' }, { output: 'shaped' }),
      ],
      outputs: { vector: '/document/shaped/vector' },
    },
    { 'a.csv': csv('a:apple') },
  );
  const report = await project.run({ models: { 'made/up': server.target('one'), embeddings: server.target() } });
  expect(messagesOf(report).match(/--model \S+ was not used/g)).toEqual(['--model embeddings was not used']);
  expect((await project.mill.status()).indexes).toMatchObject([{ model: server.target('one') }]);
});

test('a plan names the documents that do not fit the index, and a reset with a wrong key resets nothing', async () => {
  const project = await Project.open(
    { configuration: CSV, fields: { text: 'Edm.Int32' } },
    { 'a.csv': csv('a:1', 'b:x') },
  );
  expect(await project.mill.plan(project.definitions, project.options())).toMatchObject({ added: 1, failed: 1 });
  await project.run();
  await expect(project.mill.reset(project.definitions, { documents: ['a', 'z'] })).rejects.toThrow('key z');
  expect(await project.run()).toMatchObject({ unchanged: 1 });
});
