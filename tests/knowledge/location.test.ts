import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locationOf } from '../../src/sync/knowledge/location.js';
import { Project } from '../support/definitions.js';
import { BOOKS, book, column, projecting, storeOf } from './support.js';

const CLOUD = 'DefaultEndpointsProtocol=https;AccountName=made0up;AccountKey=c2VjcmV0';
const ENDPOINTS = 'https://made0up.table.core.windows.net and https://made0up.blob.core.windows.net';
const LOOPBACK =
  'AccountName=a;AccountKey=c2VjcmV0;BlobEndpoint=http://127.0.0.1:1/a;TableEndpoint=http://127.0.0.1:2/a';
const LOCAL = join('/data', 'knowledge', 'skills');

/** Only chooses: nothing is opened. */
function shown(storageConnectionString: string | undefined, source?: string, settings: object = {}) {
  const definition: any = {
    skillset: { name: 'skills', knowledgeStore: { storageConnectionString, projections: [] } },
    dataSource: { type: 'azureblob', container: { name: 'docs' }, credentials: { connectionString: source } },
  };
  return locationOf(definition, { dataFolder: '/data', mounts: {}, ...settings } as any)?.shown;
}

test('the store is local unless a storage account is meant', () => {
  const mounted = { mounts: { docs: '/docs' } };
  for (const dummy of [undefined, '', 'unused', 'an Azure storage connection string']) expect(shown(dummy)).toBe(LOCAL);
  expect(shown(CLOUD, CLOUD, mounted)).toBe(LOCAL);
  expect(shown(CLOUD, CLOUD, { knowledgeFolder: '/mine' })).toBe('/mine');
  expect(shown(CLOUD, CLOUD)).toBe(ENDPOINTS);
  expect(shown(CLOUD, 'another', mounted)).toBe(ENDPOINTS);
  expect(shown(LOOPBACK, LOOPBACK, mounted)).toContain('http://127.0.0.1:2/a');
});

test.each([
  'AccountName=made0up;AcountKey=c2VjcmV0',
  'AccountName made0up AccountKey c2VjcmV0',
  'Acount=a;Key=c2VjcmV0',
])('a mistyped connection string is an error that shows no secret (%#)', async (storageConnectionString) => {
  const project = await Project.open(projecting([BOOKS], { storageConnectionString }), { 'a.json': book('a', 'A') });
  const message = await project.run().then(({ errors }) => errors.map(({ message }) => message).join('\n'), String);
  expect(message).toMatch(/connection string/);
  expect(message).not.toContain('c2VjcmV0');
  expect(existsSync(storeOf(project))).toBe(false);
});

test('the command line says where the store is, and a plan writes none', async () => {
  const project = await Project.open(projecting([BOOKS]), { 'a.json': book('a', 'A') });
  const flags = ['definitions', '--mount', 'docs=docs', '--knowledge-store', 'out'];
  await project.mill.plan(project.definitions, project.options());
  expect(existsSync(storeOf(project))).toBe(false);
  const { code, stderr } = await project.cli(['run', ...flags]);
  expect([code, stderr]).toEqual([
    0,
    expect.stringContaining(`The knowledge store is in ${join(project.root, 'out')}`),
  ]);
  expect(column(join(project.root, 'out'), 'SELECT title FROM Books')).toEqual(['A']);
});
