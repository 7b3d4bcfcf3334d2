import { createHash } from 'node:crypto';
import { appendFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mountOf, openOneFile } from '../../src/sources/registry.js';
import type { FileSource } from '../../src/sources/source.js';
import { DELETES, Project } from '../support/definitions.js';
import { collect, open, sourceOf } from './support.js';

const itemsOf = async (source: FileSource) => (await collect(source.list())).flatMap(({ items }) => items);
const namesIn = async (source: FileSource) => (await itemsOf(source)).map(({ name }) => name).sort();
const container = (query?: string, type = 'azureblob') => sourceOf(type, 'never read', 'docs', query) as any;

test('a mount is found by name before glob, and only for containers and buckets', () => {
  expect(mountOf(container(), { '*': '/any', docs: '/named' })).toBe('/named');
  expect(mountOf(container(undefined, 's3'), { other: '/no', 'DO*': '/glob' })).toBe('/glob');
  for (const type of ['folder', 'mysql']) expect(mountOf(container(undefined, type), { '*': '/any' })).toBeUndefined();
});

test.each([
  ['azureblob', 'https://mounted.invalid/docs/a%20b/%C3%A9%20%231.pdf'],
  ['s3', 's3://docs/a b/é #1.pdf'],
])('a file mounted for %s is described as the cloud would, also by itself', async (type, address) => {
  const { docs } = await Project.open({}, { 'a b/é #1.pdf': 'hello', 'outside.pdf': '' });
  const settings = { mounts: { docs } } as any;
  const source = await open<FileSource>(container('a b/', type), settings);
  const [item, ...others] = await itemsOf(source);
  expect([item.path, others]).toEqual([join(docs, 'a b/é #1.pdf'), []]);
  const nodes = await source.describe(item, () => true);
  expect(nodes).toMatchObject({
    metadata_storage_path: address,
    metadata_storage_size: 5,
    metadata_storage_content_type: 'application/pdf',
    metadata_storage_content_md5: createHash('md5').update('hello').digest('base64'),
  });
  expect(await source.describe(item, () => false)).toMatchObject({ metadata_storage_content_md5: null });
  for (const mounts of [{ docs }, {}]) {
    const one = await openOneFile(item.path, container('a b', type), { ...settings, mounts });
    expect(await one.source.describe(one.item, () => true)).toEqual(nodes);
  }
});

test('a folder lists what ingest lists; a mount heeds no .gitignore', async () => {
  const files = {
    '.gitignore': 'b.txt',
    'a.txt': 'a',
    'b.txt': 'b',
    '.env': 'x',
    'node_modules/c.txt': 'c',
    'd/e.md': 'e',
  };
  const { docs, definitions, mill } = await Project.open({}, files);
  await mill.ingest(docs, { embed: false });
  const ingested = (await mill.search('*')).hits.map(({ source }) => source).sort();
  const folder = await open<FileSource>(sourceOf('folder', undefined, '../docs'), { baseFolder: definitions });
  expect((await itemsOf(folder)).map(({ path }) => path)).toEqual(ingested);
  expect(await namesIn(await open(container(), { mounts: { docs } }))).toEqual(['a.txt', 'b.txt', 'e.md']);
});

test('extension lists are read as people type them, and exclusion wins', async () => {
  const { docs } = await Project.open({}, { 'a.PDF': '', 'b.txt': '', 'c.tar.gz': '', 'd.md': '', pdf: '' });
  const configuration = { indexedFileNameExtensions: '*.pdf; txt , .tar.gz', excludedFileNameExtensions: '.TXT' };
  expect(await namesIn(await open(container(), { mounts: { docs }, configuration }))).toEqual(['a.PDF', 'c.tar.gz']);
});

test('definitions are never documents, even where their own folder is mounted', async () => {
  const project = await Project.open({
    fields: { metadata_storage_name: 'Edm.String' },
    configuration: { parsingMode: 'text' },
  });
  project.save('reviews', { text: 'data' }).save('gristmill', {});
  for (const docs of [project.definitions, project.root]) {
    const fresh = await project.afresh();
    await fresh.run({ mounts: { docs } });
    const names = (await fresh.entries()).map((entry) => entry.metadata_storage_name);
    expect(names).toEqual(docs === project.root ? [] : ['reviews.json']);
  }
});

test('a query cannot leave the mount', async () => {
  const { docs, definitions } = await Project.open();
  symlinkSync(definitions, join(docs, 'link'));
  await expect(open(container('../definitions'), { mounts: { docs } })).rejects.toThrow('without ..');
  await expect(open(container('link'), { mounts: { docs } })).rejects.toThrow('is a link out of');
});

test('a missing folder is named, and nothing is deleted', async () => {
  const project = await Project.open({ datasource: DELETES, configuration: { parsingMode: 'text' } }, { 'a.txt': 'a' });
  await project.run();
  const { code, stdout, stderr } = await project.delete('.').cli(['run', 'definitions', '--mount', 'docs=docs']);
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain(project.docs);
  expect(await project.entries()).toHaveLength(1);
});

test('a stream gives every byte, and throws if the file changes', async () => {
  const bytes = Buffer.alloc(600_000, 'abcdefg');
  const { docs } = await Project.open({}, { 'big.csv': bytes });
  const source = await open<FileSource>(container(), { mounts: { docs } });
  const [item] = await itemsOf(source);
  expect(bytes.equals(Buffer.concat(await collect(source.stream(item))))).toBe(true);
  const reading = async () => {
    for await (const _ of source.stream(item)) appendFileSync(item.path, 'more');
  };
  await expect(reading()).rejects.toThrow('changed while it was read');
});
