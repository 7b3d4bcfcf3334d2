import { describe, expect, test } from 'vitest';
import { DELETES, Project, skill } from '../support/definitions.js';
import { CSV, csv, pairs } from './support.js';

const ROWS = { configuration: CSV, fields: { text: 'Edm.String' } };

describe('the rows of a file', () => {
  test('are known by their keys, so that only those that changed are built', async () => {
    const project = await Project.open(ROWS, { 'a.csv': csv('a:apple', 'b:bean') });
    expect(await project.run()).toMatchObject({ status: 'succeeded', added: 2, chunks: 2 });
    expect(await project.run()).toMatchObject({ added: 0, unchanged: 2 });
    project.write({ 'a.csv': csv('z:zest', 'a:apple', 'b:beet') });
    expect(await project.run()).toMatchObject({ added: 1, modified: 1, unchanged: 1 });
    expect(pairs(await project.entries())).toEqual(['a:apple', 'b:beet', 'z:zest']);
  });

  test('stay as orphans without a deletion policy, and go once there is one', async () => {
    const project = await Project.open(ROWS, { 'a.csv': csv('a:apple', 'b:bean'), 'c.csv': csv('c:corn') });
    await project.run();
    project.write({ 'a.csv': csv('a:apple') }).delete('c.csv');
    for (const _ of [1, 2]) expect(await project.run()).toMatchObject({ deleted: 0, orphans: 2, unchanged: 1 });
    expect(await project.entries()).toHaveLength(3);
    project.define({ ...ROWS, datasource: DELETES });
    expect(await project.run()).toMatchObject({ deleted: 2, orphans: 0 });
    expect(pairs(await project.entries())).toEqual(['a:apple']);
  });

  test('go when a column marks them as deleted', async () => {
    const policy = {
      '@odata.type': '#Microsoft.Azure.Search.SoftDeleteColumnDeletionDetectionPolicy',
      softDeleteColumnName: 'gone',
      softDeleteMarkerValue: 'true',
    };
    const project = await Project.open({ ...ROWS, datasource: { dataDeletionDetectionPolicy: policy } });
    await project.write({ 'a.csv': 'id,text,gone\na,apple,false\nb,bean,\nc,corn,true' }).run();
    expect(await project.write({ 'a.csv': 'id,text,gone\na,apple,TRUE\nb,bean,' }).run()).toMatchObject({ deleted: 1 });
    expect(pairs(await project.entries())).toEqual(['b:bean']);
  });

  test('fail one by one, keep their earlier version, and are tried again', async () => {
    const project = await Project.open({ configuration: CSV, fields: { text: 'Edm.Int32' }, datasource: DELETES });
    await project.write({ 'a.csv': csv('a:1', 'b:2', 'c:3') }).run();
    project.write({ 'a.csv': csv('a:one', 'b:5', 'c c:3') });
    for (const _ of [1, 2]) {
      const { failed, errors, status } = await project.run();
      expect([failed, status]).toEqual([2, 'succeeded']);
      expect(errors.map(({ id, message }) => `${id} ${message}`).sort()).toEqual([
        expect.stringMatching(/a\.csv, line 2 .*"text".*earlier version stays/),
        expect.stringMatching(/a\.csv, line 4 "c c" cannot be a key.*base64Encode/),
      ]);
    }
    expect(pairs(await project.entries())).toEqual(['a:1', 'b:5']);
  });

  test('stop the run when more fail than the indexer allows', async () => {
    const rows = Array.from({ length: 5000 }, (_, at) => `k${at}:${at === 3 ? 'three' : at}`);
    const indexer = { parameters: { configuration: CSV } };
    const project = await Project.open({ fields: { text: 'Edm.Int32' }, indexer }, { 'a.csv': csv(...rows) });
    const report = await project.run();
    expect(report).toMatchObject({ status: 'failed', failed: 1 });
    expect(report.errors.at(-1)?.message).toMatch(/maxFailedItems \(0\)/);
    expect(report.added).toBeLessThan(4999);
    rows[3] = 'k3:3';
    const mended = await project.write({ 'a.csv': csv(...rows) }).run();
    expect(mended).toMatchObject({ status: 'succeeded', added: 5000 - report.added, unchanged: report.added });
  });
});

describe('documents with one key', () => {
  test('have a fixed winner, whose removal brings the other back', async () => {
    const project = await Project.open({ ...ROWS, datasource: DELETES }, { 'z.csv': csv('a:last') });
    await project.run();
    const { warnings } = await project.write({ 'm.csv': csv('a:first', 'a:second') }).run();
    expect(warnings.map(({ message }) => message)).toContainEqual(expect.stringMatching(/key "a".*z\.csv/));
    expect(pairs(await project.entries())).toEqual(['a:last']);
    await project.delete('z.csv').run();
    expect(pairs(await project.entries())).toEqual(['a:second']);
  });

  test('never lose to an orphan', async () => {
    const project = await Project.open(ROWS, { 'z.csv': csv('a:old', 'a:older') });
    await project.run();
    await project
      .delete('z.csv')
      .write({ 'm.csv': csv('a:moved', 'a:twice') })
      .run();
    await project.write({ 'm.csv': csv('a:edited') }).run();
    expect(pairs(await project.entries())).toEqual(['a:edited']);
    expect(await project.run()).toMatchObject({ orphans: 0, unchanged: 1 });
  });
});

describe('files', () => {
  test('get their key from their path, and same-named fields from their metadata', async () => {
    const fields = { content: 'Edm.String', METADATA_storage_name: 'Edm.String', metadata_storage_size: 'Edm.Int64' };
    const project = await Project.open({ fields }, { 'sub/a.txt': 'Oats and barley.' });
    await project.run();
    const [{ id, ...rest }] = await project.entries();
    expect(Buffer.from(id.slice(0, -1), 'base64url').toString()).toMatch(/\/docs\/sub\/a\.txt$/);
    expect(rest).toEqual({ content: 'Oats and barley.', METADATA_storage_name: 'a.txt', metadata_storage_size: 16 });
    expect(await project.write({ 'sub/a.txt': 'Oats and barley.' }).run()).toMatchObject({ unchanged: 1, modified: 0 });
  });

  test('of an unsupported type fail, unless the indexer says otherwise', async () => {
    const project = await Project.open({}, { 'a.exe': new Uint8Array([77, 90, 0, 1, 2]) });
    expect((await project.run()).errors[0].message).toMatch(/unsupported.*failOnUnsupportedContentType/);
    project.define({ configuration: { failOnUnsupportedContentType: false } });
    expect(await project.run()).toMatchObject({ added: 1, failed: 0 });
  });
});

test('index projections write children to another index, and replace them all when the parent changes', async () => {
  const selector = {
    targetIndexName: 'sentences',
    parentKeyFieldName: 'parent',
    sourceContext: '/document/sentences/*',
    mappings: [{ name: 'text', source: '/document/sentences/*' }],
  };
  const split = skill(
    'Text.SplitSkill',
    { text: '/document/text' },
    { textItems: 'sentences' },
    { textSplitMode: 'sentences' },
  );
  const skillset = { indexProjections: { selectors: [selector] } };
  const project = await Project.open(
    { ...ROWS, skills: [split], skillset, datasource: DELETES },
    { 'a.csv': csv('a:One. Two. Three.', 'b:Four.') },
  );
  const fields = [{ name: 'id', key: true, analyzer: 'keyword' }, { name: 'parent' }, { name: 'text' }];
  project.save('index-2', { name: 'sentences', fields: fields.map((field) => ({ ...field, type: 'Edm.String' })) });
  expect(await project.run()).toMatchObject({ added: 2, chunks: 6 });
  const before = (await project.entries('sentences')).filter(({ parent }) => parent === 'a');
  expect(before.map(({ id }) => id)).toEqual(
    [0, 1, 2].map((at) => expect.stringMatching(`^[0-9a-f]{12}_a_sentences_${at}$`)),
  );

  await project.write({ 'a.csv': csv('a:One. Five.') }).run();
  const after = await project.entries('sentences');
  expect(after.map(({ text }) => text.trim())).toEqual(['One.', 'Five.']);
  expect(after[0].id).not.toBe(before[0].id);
  expect(pairs(await project.entries())).toEqual(['a:One. Five.']);
});

test('one skillset serves several indexers, and a changed index waits for all of them', async () => {
  const shout = skill(
    'Util.ConditionalSkill',
    { condition: '=true', whenTrue: "=$(/document/text) + '!'", whenFalse: '=null' },
    { output: 'loud' },
  );
  const definitions = {
    ...ROWS,
    skills: [shout],
    outputs: { text: '/document/loud' },
    datasource: { container: { name: 'docs', query: 'rows' } },
  };
  const project = await Project.open(definitions, {
    'rows/a.csv': csv('a:apple'),
    'lines/b.jsonl': '{"id":"b","text":"bean"}',
  });
  project.save('datasource-2', { name: 'lines', type: 'azureblob', container: { name: 'docs', query: 'lines' } });
  project.save('indexer-2', {
    name: 'second',
    dataSourceName: 'lines',
    skillsetName: 'skills',
    targetIndexName: 'items',
    parameters: { configuration: { parsingMode: 'jsonLines' } },
    outputFieldMappings: [{ sourceFieldName: '/document/loud', targetFieldName: 'text' }],
  });
  const report = await project.run();
  expect([report.added, report.jobs.map(({ indexer }) => indexer).sort()]).toEqual([2, ['indexer', 'second']]);
  expect(pairs(await project.entries())).toEqual(['a:apple!', 'b:bean!']);

  project.define({ ...definitions, fields: { text: { searchable: false } } });
  const isSearchable = async () => (await project.mill.search('bean', { index: 'items' })).hits.length === 1;
  expect((await project.run({ indexer: 'indexer' })).warnings.at(-1)?.message).toMatch(
    /wait for a run of indexer "second"/,
  );
  expect(await isSearchable()).toBe(true);
  await project.run();
  expect(await isSearchable()).toBe(false);
  expect(pairs(await project.entries())).toEqual(['a:apple!', 'b:bean!']);
});

test('ingest and indexers do not write to one another’s index', async () => {
  const project = await Project.open(ROWS, { 'a.csv': csv('a:apple') });
  await project.run();
  expect((await project.mill.ingest(project.docs, { index: 'items', embed: false })).errors[0].message).toMatch(
    /filled by indexer/,
  );
  const other = await project.afresh();
  await other.mill.ingest(project.docs, { index: 'items', embed: false });
  expect((await other.run()).errors[0].message).toMatch(/filled by gristmill ingest/);
});
