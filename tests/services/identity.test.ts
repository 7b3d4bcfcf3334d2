// Tokens travel over TLS alone. Node reads extra certificates only as it starts, so each run is a child process.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createHttpsServer } from '@vercel/cosmosdb-server';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../models/support.js';
import { makeCertificate, sourceOf } from '../sources/support.js';
import { startAzurite } from '../support/azurite.js';
import { Project } from '../support/definitions.js';

/** Runs `setUp`, then the project with a credential that gives `token`. */
async function runWithToken(project: Project, token: string, cert: string, setUp: string) {
  const script = `
    import { Gristmill } from './dist/index.js';
    ${setUp}
    const scopes = new Set();
    async function getToken(scope) {
      scopes.add(String(scope));
      return { token: '${token}', expiresOnTimestamp: Date.now() + 3_600_000 };
    }
    const mill = await Gristmill.open({ data: ${JSON.stringify(join(project.root, '.gristmill'))} });
    const report = await mill.run(${JSON.stringify(project.definitions)}, { azureCredential: { getToken } });
    await mill.close();
    console.log(JSON.stringify({ ...report, scopes: [...scopes] }));`;
  const options = { cwd: join(import.meta.dirname, '../..'), env: { ...process.env, NODE_EXTRA_CA_CERTS: cert } };
  return JSON.parse(
    (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], options)).stdout,
  );
}

test('blobs are read with the given credential, and tokens for skills are signed by delegation', async () => {
  const { cert, key } = makeCertificate(temporaryFolder());
  const azurite = await startAzurite(['--oauth', 'basic', '--cert', cert, '--key', key]);
  onTestFinished(() => azurite.stop());
  const now = Math.floor(Date.now() / 1000);
  const id = '00000000-0000-0000-0000-000000000001';
  // Azurite looks at the claims, and not at the signature.
  const claims = {
    aud: 'https://storage.azure.com',
    iss: `https://sts.windows.net/${id}/`,
    oid: id,
    tid: id,
    iat: now,
    nbf: now - 60,
    exp: now + 3600,
  };
  const parts = [{ alg: 'HS256', typ: 'JWT' }, claims, 'made up'];
  const token = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  const connection = `ResourceId=/subscriptions/0/storageAccounts/${azurite.accountName}/;BlobEndpoint=${azurite.blobEndpoint}`;
  const project = await Project.open({
    datasource: sourceOf('azureblob', connection, 'docs'),
    fields: { content: 'Edm.String', metadata_storage_sas_token: 'Edm.String' },
    configuration: { parsingMode: 'text' },
  });
  const setUp = `
    import { BlobServiceClient } from '@azure/storage-blob';
    const { containerClient } = await BlobServiceClient.fromConnectionString('${azurite.connectionString}').createContainer('docs');
    await containerClient.uploadBlockBlob('a.txt', 'hello', 5);`;
  expect(await runWithToken(project, token, cert, setUp)).toMatchObject({
    errors: [],
    added: 1,
    scopes: ['https://storage.azure.com/.default'],
  });
  expect(await project.entries()).toMatchObject([
    { content: 'hello', metadata_storage_sas_token: expect.stringMatching(/skoid=.*sr=b&sp=r&/) },
  ]);
});

test('Cosmos DB is read with the given credential', async () => {
  const { cert, key } = makeCertificate(temporaryFolder());
  const server = createHttpsServer({ cert: readFileSync(cert), key: readFileSync(key) } as object).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  let authorization = '';
  server.on('request', ({ headers }) => {
    authorization = decodeURIComponent(headers.authorization!);
  });
  const endpoint = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const connection = `ResourceId=/subscriptions/0/databaseAccounts/travel/;AccountEndpoint=${endpoint};Database=travel`;
  const project = await Project.open({ datasource: sourceOf('cosmosdb', connection, 'hotels') });
  const setUp = `
    import { CosmosClient } from '@azure/cosmos';
    const client = new CosmosClient({ endpoint: '${endpoint}', key: 'bWFkZSB1cA==', connectionPolicy: { enableEndpointDiscovery: false } });
    const { database } = await client.databases.create({ id: 'travel' });
    await (await database.containers.create({ id: 'hotels' })).container.items.create({ id: '1' });`;
  expect(await runWithToken(project, 'made-up', cert, setUp)).toMatchObject({ errors: [], added: 1 });
  expect(authorization).toBe('type=aad&ver=1.0&sig=made-up');
});
