import { AccountSASPermissions, BlobServiceClient, ContainerSASPermissions } from '@azure/storage-blob';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { FileSource } from '../../src/sources/source.js';
import { type Azurite, startAzurite } from '../support/azurite.js';
import { Project } from '../support/definitions.js';
import { objectSuite, type TestStore } from './object-suite.js';
import { collect, open, sourceOf } from './support.js';

let azurite: Azurite;
let service: BlobServiceClient;
let store: TestStore;
const expiresOn = new Date(Date.now() + 3_600_000);

beforeAll(async () => {
  azurite = await startAzurite();
  service = BlobServiceClient.fromConnectionString(azurite.connectionString);
  const signature = service.generateAccountSasUrl(expiresOn, AccountSASPermissions.parse('rl'), 'sco').split('?')[1];
  store = {
    type: 'azureblob',
    origin: new URL(azurite.blobEndpoint).origin,
    connectionString: `BlobEndpoint=${azurite.blobEndpoint}/;SharedAccessSignature=?${signature};`,
    oddPath: (container) => `${azurite.blobEndpoint}/${container}/a%20b/%C3%A9%20%231+%25.txt`,
    create: (container) => service.createContainer(container),
    put: (container, key, content, metadata) =>
      service.getContainerClient(container).uploadBlockBlob(key, content, Buffer.byteLength(content), {
        metadata,
        blobHTTPHeaders: { blobContentType: 'text/plain' },
      }),
    delete: (container, key) => service.getContainerClient(container).deleteBlob(key),
  };
  await store.create('shared');
  await store.put('shared', 'dir', '', { hdi_isfolder: 'true' });
  await store.put('shared', 'dir/a é.txt', 'mine', { ShelfMark: '007' });
  await store.put('shared', 'other.txt', 'theirs');
});
afterAll(() => azurite?.stop());

objectSuite(() => store);

test('with an account key, the token reads one blob and writes none', async () => {
  const source = await open<FileSource>(sourceOf('adlsgen2', azurite.connectionString, 'shared'));
  const items = (await collect(source.list())).flatMap((listing) => listing.items);
  expect(items.map(({ name }) => name)).toEqual(['other.txt', 'a é.txt']);
  const { metadata_storage_path: path, metadata_storage_sas_token: token } = await source.describe(
    items[1],
    () => true,
  );
  expect(await (await fetch(`${path}${token}`)).text()).toBe('mine');
  expect((await fetch(`${path}${token}`, { method: 'DELETE' })).status).toBe(403);
  expect((await fetch(`${items[0].path}${token}`)).status).toBe(403);
  expect(await source.describe(items[1], () => false)).toMatchObject({
    metadata_storage_sas_token: '',
    ShelfMark: '007',
  });
});

test('a signature for a container serves that container, and stays out of paths and errors', async () => {
  const url = await service
    .getContainerClient('shared')
    .generateSasUrl({ permissions: ContainerSASPermissions.parse('rl'), expiresOn });
  const projectOn = (connection: string, name = 'shared') =>
    Project.open({
      datasource: sourceOf('azureblob', connection, name),
      fields: { metadata_storage_path: 'Edm.String' },
    });
  const project = await projectOn(`ContainerSharedAccessUri=${url};`);
  expect(await project.run()).toMatchObject({ added: 2 });
  expect(JSON.stringify(await project.entries())).not.toContain('sig=');
  expect((await (await projectOn(url, 'another')).run()).errors[0].message).toContain('is for the container "shared"');
  const refused = await (await projectOn(url.replace('sig=', 'sig=wrong'))).run();
  expect(refused.errors[0].message).toMatch(/HTTP 403 Auth/);
  expect(JSON.stringify(refused)).not.toContain('wrong');
});
