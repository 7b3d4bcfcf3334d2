import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { objectSuite, type TestStore } from '../sources/object-suite.js';
import { open, sourceOf } from '../sources/support.js';
import { Project } from '../support/definitions.js';
import { TestServer } from '../support/servers.js';

const MOTO = join(import.meta.dirname, '../../node_modules/.cache/moto/bin/moto_server');
const credentials = { accessKeyId: 'made-up-id', secretAccessKey: 'made-up-secret' };

const server = new TestServer();
let store: TestStore;

beforeAll(async () => {
  for (const name of Object.keys(process.env))
    if (/^AWS_(?!EC2_METADATA_DISABLED)/.test(name)) vi.stubEnv(name, undefined);
  for (const name of ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE']) vi.stubEnv(name, join(server.folder, 'none'));
  const [, origin] = await server.start(MOTO, ['-H', '127.0.0.1', '-p', '0'], /Running on (http:\S+)\s/);
  const client = new S3({ endpoint: origin, region: 'us-east-1', credentials, forcePathStyle: true });
  store = {
    type: 's3',
    origin,
    connectionString: `Endpoint=${origin};Region=us-east-1;AccessKeyId=made-up-id;SecretAccessKey=made-up-secret`,
    oddPath: (bucket) => `s3://${bucket}/a b/é #1+%.txt`,
    create: (Bucket) => client.createBucket({ Bucket }),
    put: (Bucket, Key, Body, Metadata) =>
      client.putObject({ Bucket, Key, Body: Buffer.from(Body), Metadata, ContentType: 'text/plain' }),
    delete: (Bucket, Key) => client.deleteObject({ Bucket, Key }),
  };
});
afterAll(() => server.stop());

objectSuite(() => store);

const environment = () => ({
  AWS_ENDPOINT_URL: store.origin,
  AWS_ACCESS_KEY_ID: credentials.accessKeyId,
  AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
});

test('without a connection string, the standard configuration applies', async () => {
  await store.create('standard');
  await store.put('standard', 'a//b.txt', 'text');
  const project = await Project.open({
    datasource: sourceOf('s3', undefined, 'standard'),
    fields: { content: 'Edm.String' },
  });
  const { stdout } = await project.cli(['run', 'definitions', '--json'], environment());
  expect(JSON.parse(stdout)).toMatchObject({ status: 'succeeded', added: 1 });
  expect(await project.entries()).toMatchObject([{ content: expect.stringContaining('text') }]);
});

test('half a key pair, or a misspelt setting, is refused', async () => {
  await expect(open(sourceOf('s3', `Endpoint=${store.origin};AccessKeyId=id`, 'b'))).rejects.toThrow(
    'has no SecretAccessKey',
  );
  await expect(open(sourceOf('s3', `Regoin=x;${store.connectionString}`, 'b'))).rejects.toThrow('"Regoin"');
});

test('ingest keeps a prefix or one object in step, and remove forgets it', async () => {
  await store.create('ingested');
  for (const key of ['docs/a.txt', 'docs/sub/b.md', 'docs/.hidden.txt', 'docs/drafts/c.txt', 'docs2/d.txt', 'one.txt'])
    await store.put('ingested', key, `the words of ${key}`);
  const project = await Project.open();
  const cli = async (line: string) =>
    JSON.parse((await project.cli([...line.split(' '), '--json'], environment())).stdout);
  const sources = async () =>
    (await project.mill.search('words')).hits.map(({ source }) => source.slice('s3://ingested/'.length)).sort();
  const ingest = 'ingest s3://ingested/docs/ s3://ingested/one.txt --no-embed --exclude drafts';
  expect(await cli(ingest)).toMatchObject({ added: 3, errors: [], warnings: [] });
  expect(await sources()).toEqual(['docs/a.txt', 'docs/sub/b.md', 'one.txt']);

  await store.put('ingested', 'docs/a.txt', 'other words');
  for (const key of ['docs/sub/b.md', 'one.txt']) await store.delete('ingested', key);
  expect(await cli(ingest)).toMatchObject({ modified: 1, deleted: 2, errors: [] });
  expect(await cli('ingest s3://no-such-bucket/docs --no-embed')).toMatchObject({ status: 'failed', deleted: 0 });
  const watched = await project.cli(['ingest', 's3://ingested', '--watch', '--no-embed'], environment());
  expect(watched).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot be watched') });
  expect(await cli('remove s3://ingested/docs')).toMatchObject({ deleted: 1 });
  expect(await sources()).toEqual([]);
});
