import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AzureNamedKeyCredential, generateAccountSas, TableClient, TableServiceClient } from '@azure/data-tables';
import { BlobServiceClient } from '@azure/storage-blob';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Azurite, startAzurite } from '../support/azurite.js';
import { Project } from '../support/definitions.js';
import { blobs, book, projecting, table, waitingPayloads } from './support.js';

let azurite: Azurite;
beforeAll(async () => {
  azurite = await startAzurite();
});
afterAll(() => azurite?.stop());

const INSECURE = { allowInsecureConnection: true };
const tableClient = (name: string) => TableClient.fromConnectionString(azurite.connectionString, name, INSECURE);
const container = (name: string) =>
  BlobServiceClient.fromConnectionString(azurite.connectionString).getContainerClient(name);

async function all(items: AsyncIterable<any>) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}
const rowsOf = (name: string) => all(tableClient(name).listEntities());
const tableNames = async () =>
  (await all(TableServiceClient.fromConnectionString(azurite.connectionString, INSECURE).listTables())).map(
    ({ name }) => name,
  );
const inAzure = (group: object, storageConnectionString = azurite.connectionString) =>
  projecting([group], { storageConnectionString });
const messages = (problems: { message: string }[]) => problems.map(({ message }) => message).join('\n');

test('tables and blobs follow edits, deletions and changes of the projections', async () => {
  const books = table('Books', '/document/book', { generatedKeyName: 'BookId' });
  const group = {
    tables: [books, table('Pages', '/document/book/pages/*')],
    objects: [blobs('books', '/document/book')],
    files: [blobs('myImages', '/document/normalized_images/*')],
  };
  const pages = Array.from({ length: 105 }, (_, at) => `page ${at} "$&" é`);
  const project = await Project.open(inAzure(group), {
    'a.json': book('a=', 'A', pages, ['first']),
    'b.json': book('b', 'B', ['other'], ['second']),
  });
  expect((await project.run()).errors).toEqual([]);
  const [a] = await rowsOf('Books');
  const before = (await rowsOf('Pages')).filter(({ BookId }) => BookId === a.BookId);
  expect([a.title, before.map(({ text }) => text)]).toEqual(['A', pages]);
  const picture = container('myimages').getBlobClient('a=/normalized_images_0.jpg');
  const { etag, contentType } = await picture.getProperties();
  expect([contentType, String(await picture.downloadToBuffer())]).toEqual(['image/jpeg', 'first']);

  project.write({ 'a.json': book('a=', 'A', [...pages.slice(0, 100), 'edited'], ['first']) }).delete('b.json');
  expect((await project.run()).errors).toEqual([]);
  expect(await rowsOf('Pages')).toEqual([...before.slice(0, 100), expect.objectContaining({ text: 'edited' })]);
  expect(await all(container('myimages').listBlobsFlat())).toHaveLength(1);
  expect((await picture.getProperties()).etag).toBe(etag);
  const [object] = await all(container('books').listBlobsFlat());
  const text = String(await container('books').getBlobClient(object.name).downloadToBuffer());
  expect(JSON.parse(text).pages).toHaveLength(101);

  await tableClient('Books').deleteTable();
  expect((await project.run()).errors).toEqual([]);
  expect(await rowsOf('Books')).toMatchObject([{ title: 'A' }]);

  expect((await project.define(inAzure({ tables: [books] })).run()).errors).toEqual([]);
  expect(await tableNames()).not.toContain('Pages');
  expect(await container('books').exists()).toBe(false);
  expect(waitingPayloads(project)).toBe(0);
});

test('rows are fitted to the limits of Azure Tables, and one that cannot be costs only itself', async () => {
  const shape = {
    'a b': 1,
    a_b: 2,
    '1st': true,
    Timestamp: 'mine',
    etag: 'e',
    big: 2 ** 40,
    half: 0.5,
    long: `${'x'.repeat(31_999)}😀`,
  };
  const wide = Object.fromEntries(Array.from({ length: 260 }, (_, at) => [`c${at}`, at]));
  const project = await Project.open(inAzure({ tables: [table('Limits', '/document/shape')] }), {
    'a.json': JSON.stringify({ id: 'a', shape }),
    'b.json': JSON.stringify({ id: 'b', shape: wide }),
  });
  const { errors, warnings } = await project.run();
  expect(await rowsOf('Limits')).toMatchObject([
    {
      a_b_2: 1,
      a_b: 2,
      _1st: true,
      Timestamp_2: 'mine',
      etag_2: 'e',
      big: 2n ** 40n,
      half: 0.5,
      long: 'x'.repeat(31_999),
    },
  ]);
  expect(messages(warnings)).toMatch(/no column "a b".*"long" of table "Limits" was cut/s);
  expect(errors).toEqual([{ id: 'key b', message: expect.stringContaining('more than the 252 columns') }]);
  expect((await project.run()).errors).toEqual(errors);
  expect((await project.delete('b.json').run()).errors).toEqual([]);
});

test('a refused key is named without being shown, and the mended one gets what waited', async () => {
  const group = { tables: [table('Waiting', '/document/book')] };
  const wrongKey = Buffer.from('not the key').toString('base64');
  const project = await Project.open(inAzure(group, azurite.connectionString.replace(azurite.accountKey, wrongKey)), {
    'a.json': book('a', 'A'),
  });
  const { status, errors } = await project.run();
  expect([status, messages(errors)]).toEqual(['failed', expect.stringMatching(/table "Waiting": HTTP 403/)]);
  expect(messages(errors)).not.toContain(wrongKey);

  const signature = generateAccountSas(new AzureNamedKeyCredential(azurite.accountName, azurite.accountKey), {
    permissions: { query: true, write: true, add: true, update: true, delete: true, list: true },
  });
  const { tableEndpoint, blobEndpoint } = azurite;
  project.define(
    inAzure(group, `TableEndpoint=${tableEndpoint};BlobEndpoint=${blobEndpoint};SharedAccessSignature=${signature}`),
  );
  expect(await project.run()).toMatchObject({ errors: [], unchanged: 1 });
  expect(await rowsOf('Waiting')).toMatchObject([{ title: 'A' }]);
});

test('a service that hangs up is an error, and documents are indexed all the same', async () => {
  const server = createServer((request) => request.socket.destroy());
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/account`;
  const project = await Project.open(
    inAzure(
      { tables: [table('Books', '/document/book')] },
      `TableEndpoint=${endpoint};SharedAccessSignature=sig=hidden`,
    ),
    { 'a.json': book('a', 'A') },
  );
  const report = await project.run();
  expect(report).toMatchObject({ status: 'failed', added: 1 });
  expect(messages(report.errors)).toMatch(
    new RegExp(`${endpoint} could not be written: table "Books": socket hang up`),
  );
  expect(JSON.stringify(report)).not.toContain('hidden');
});
