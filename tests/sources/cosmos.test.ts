import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type Container, CosmosClient } from '@azure/cosmos';
import { createHttpServer } from '@vercel/cosmosdb-server';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Project } from '../support/definitions.js';
import { highWaterMark, open, readRecords, softDelete, sourceOf } from './support.js';

const server = createHttpServer();
const key = Buffer.from('a made-up key').toString('base64');
let client: CosmosClient;
let endpoint: string;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  client = new CosmosClient({ endpoint, key, connectionPolicy: { enableEndpointDiscovery: false } });
  await client.databases.create({ id: 'travel' });
});
afterAll(() => {
  client.dispose();
  server.close();
});

const source = (name: string, query?: string) =>
  sourceOf('cosmosdb', `AccountEndpoint=${endpoint}/;AccountKey=${key};Database=travel`, name, query);

async function create(id: string): Promise<Container> {
  return (await client.database('travel').containers.create({ id, partitionKey: { paths: ['/id'] } })).container;
}

/** The server stamps a document with the time of this process. */
async function writeHoursAgo(hours: number, container: Container, document: object) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - hours * 3_600_000 });
  await container.items.upsert(document).finally(() => vi.useRealTimers());
}

test('follows _ts through updates, soft deletes and hard deletes, keyed by rid', async () => {
  const hotels = await create('hotels');
  for (const [at, title] of ['Alder', 'Birch', 'Cliff'].entries())
    await writeHoursAgo(9 - at, hotels, { id: `${at}`, title });
  const project = await Project.open({
    datasource: { ...source('hotels'), ...highWaterMark('_ts'), ...softDelete('isDeleted') },
    index: {
      fields: [
        { name: 'rid', type: 'Edm.String', key: true },
        { name: 'title', type: 'Edm.String' },
      ],
    },
  });
  const titles = async () => (await project.entries()).map(({ title }) => title).sort();
  expect(await project.run()).toMatchObject({ status: 'succeeded', added: 3 });
  const { resource } = await hotels.item('0', '0').read();
  const { rid } = (await project.entries()).find(({ title }) => title === 'Alder')!;
  expect(Buffer.from(rid.slice(0, -1), 'base64url').toString()).toBe(resource._rid);
  expect(await project.run()).toMatchObject({ added: 0, modified: 0, unchanged: 3 });

  await hotels.items.upsert({ id: '0', title: 'Aspen' });
  await hotels.items.upsert({ id: '2', title: 'Cliff', isDeleted: true });
  await hotels.item('1', '1').delete();
  expect(await project.run()).toMatchObject({ modified: 1, deleted: 1 });
  expect(await titles()).toEqual(['Aspen', 'Birch']);
});

test('a query gets the mark, and one that takes none is read in full', async () => {
  const people = await create('people');
  await writeHoursAgo(5, people, { id: 'old', contact: { name: 'Ada' } });
  await writeHoursAgo(1, people, { id: 'new', contact: { name: 'Bo' } });
  const query = 'SELECT c.id, c.contact.name FROM c WHERE c._ts > @HighWaterMark ORDER BY c._ts';
  const tracked = (text: string) => ({ ...source('people', text), ...highWaterMark('_ts') });
  const first = await readRecords(tracked(query));
  expect(first).toMatchObject({ complete: true, values: [{ name: 'Ada' }, { name: 'Bo' }] });
  expect(await readRecords(tracked(query), first.mark)).toMatchObject({ complete: false, values: [{ name: 'Bo' }] });
  for (const other of [tracked(`${query} DESC`), tracked('SELECT * FROM c'), source('people', query)])
    expect(await readRecords(other, first.mark)).toMatchObject({ complete: true, values: [{}, {}] });
  await expect(readRecords(source('people', 'SELECT VALUE c.id FROM c'))).rejects.toThrow('must select objects');
});

test('reads page after page', async () => {
  const tags = await create('tags');
  await tags.items.create({ id: 'a', tags: Array.from({ length: 2500 }, (_, at) => at) });
  const { values } = await readRecords(source('tags', 'SELECT c.id, tag FROM c JOIN tag IN c.tags'));
  expect(new Set(values.map(({ tag }) => tag)).size).toBe(2500);
});

test('names a missing container, another API and another mark', async () => {
  await expect(open(source('absent'))).rejects.toThrow('/dbs/travel/colls/absent does not exist');
  await expect(open(sourceOf('cosmosdb', 'ApiKind=MongoDb', 'c'))).rejects.toThrow('ApiKind other than Sql');
  await expect(open({ ...source('hotels'), ...highWaterMark('changed') })).rejects.toThrow('on _ts');
});
