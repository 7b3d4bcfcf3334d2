import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TINY_DIMENSIONS, writeTinyModel } from '../models/tiny-model.js';
import { skill } from '../support/definitions.js';
import { AzureEmbeddingServer, embeddingOf } from '../support/endpoints.js';
import { around, credentialGiving, errorsOf, messagesOf, outputsOf, projectOf } from './support.js';

const embed = (rest: object) =>
  skill(
    'Text.AzureOpenAIEmbeddingSkill',
    { text: '/document/text' },
    { embedding: 'out' },
    {
      name: 'embed',
      deploymentId: 'mine',
      modelName: 'text-embedding-3-small',
      dimensions: 8,
      apiKey: 'made-up-key',
      ...rest,
    },
  );

const vectorField = (dimensions = 8) => ({
  fields: { out: { type: 'Collection(Edm.Single)', dimensions, retrievable: true, vectorSearchProfile: 'p' } },
  index: { vectorSearch: { algorithms: [{ name: 'a', kind: 'hnsw' }], profiles: [{ name: 'p', algorithm: 'a' }] } },
});

const near = (vector: number[]) => vector.map((value) => expect.closeTo(value, 4));
const UNFILLED = { resourceUri: '{{unsetUri}}', apiKey: '{{unsetKey}}' };

test("calls the deployment in Azure's form, and a rotated key costs no call", async () => {
  const server = await AzureEmbeddingServer.start();
  const project = await projectOf(embed({ resourceUri: `${server.url}/` }), ['cat', 'dog'], vectorField());
  expect(await project.run()).toMatchObject({ added: 2, errors: [] });
  expect(await outputsOf(project)).toEqual({ cat: near(embeddingOf('cat', 8)), dog: near(embeddingOf('dog', 8)) });
  project.define(around(embed({ resourceUri: server.url, apiKey: 'rotated' }), vectorField()));
  expect(await project.run()).toMatchObject({ unchanged: 2, stale: 0 });
  expect(server.calls).toMatchObject([
    {
      path: '/openai/deployments/mine/embeddings?api-version=2024-10-21',
      headers: { 'api-key': 'made-up-key' },
      body: { input: ['cat', 'dog'], dimensions: 8 },
    },
  ]);
});

test('empty text warns, and text that is too long or refused fails only itself', async () => {
  const server = await AzureEmbeddingServer.start();
  server.intercept = ({ body }) => {
    if (body.input.includes('ergot')) throw new Error('not that');
  };
  const [fits, tooLong] = [' cat'.repeat(8000), ' cat'.repeat(8001)];
  const project = await projectOf(
    embed({ resourceUri: server.url }),
    ['a', ' ', tooLong, 'ergot', fits, 'b'],
    vectorField(),
  );
  const report = await project.run();
  expect(report).toMatchObject({ added: 4, failed: 2 });
  expect(messagesOf(report.errors)).toMatch(/8000 tokens/);
  expect(messagesOf(report.errors)).toMatch(/answered 400.*not that/);
  expect(messagesOf(report.warnings)).toContain('text is empty');
  expect((await outputsOf(project)).b).toEqual(near(embeddingOf('b', 8)));
  expect(server.texts).not.toContain(tooLong);
});

test('ada-002 is not told its size, and a deployment of another size is an error', async () => {
  const server = await AzureEmbeddingServer.start(3072);
  const definition = embed({ resourceUri: server.url, modelName: 'text-embedding-ada-002', dimensions: 1536 });
  const { errors } = await (await projectOf(definition, ['a'], vectorField(1536))).run();
  expect(messagesOf(errors)).toContain('3072 dimensions instead of 1536');
});

test('with no key, it signs in with an identity', async () => {
  const server = await AzureEmbeddingServer.start();
  const azureCredential = credentialGiving('made-up-token');
  await (await projectOf(embed({ resourceUri: server.url, apiKey: null }), ['a'], vectorField())).run({
    azureCredential,
  });
  expect(azureCredential.scopes).toEqual(['https://cognitiveservices.azure.com/.default']);
  expect(server.calls[0].headers.authorization).toBe('Bearer made-up-token');
});

test.each([
  ['mine', UNFILLED],
  ['text-embedding-3-*', { ...UNFILLED, deploymentId: '{{unsetName}}' }],
  ['embedding', {}],
])('a model named by %s stands in, is padded, and never gets the key', async (name, rest) => {
  const server = await AzureEmbeddingServer.start(6);
  const project = await projectOf(embed(rest), ['cat', ''], vectorField());
  const report = await project.run({ models: { [name]: server.target() } });
  expect(report).toMatchObject({ added: 2, errors: [] });
  expect(messagesOf(report.warnings)).toContain('stands in for text-embedding-3-small');
  expect((await outputsOf(project)).cat).toEqual(near([...embeddingOf('cat', 6), 0, 0]));
  expect(JSON.stringify(server.calls)).not.toContain('made-up-key');
  expect((await project.mill.search('cat', { index: 'items', mode: 'vector' })).hits[0].id).toBe('r0');
});

test('a local model stands in, windows long text, and is not outside', async () => {
  const texts = ['cat', ' dog'.repeat(8001)];
  const project = await projectOf(embed({ ...UNFILLED, dimensions: 256 }), texts, vectorField(256));
  await writeTinyModel(join(project.root, 'tiny'));
  async function run() {
    const args = ['run', 'definitions', '--mount', 'docs=docs', '--model', 'mine=./tiny', '--json'];
    return JSON.parse((await project.cli(args, { GRISTMILL_MODELS: join(project.root, 'models') })).stdout);
  }
  expect(await run()).toMatchObject({ added: 2, errors: [] });
  expect((await outputsOf(project)).cat.filter(Boolean)).toHaveLength(TINY_DIMENSIONS);
  const edited = { ...embed({ ...UNFILLED, dimensions: 256 }), inputs: [{ name: 'text', source: '/document/id' }] };
  project.define(around(edited, vectorField(256)));
  expect(await run()).toMatchObject({ modified: 2, stale: 0 });
});

test('a stand-in with longer vectors is refused', async () => {
  const server = await AzureEmbeddingServer.start(9);
  const project = await projectOf(embed({}), ['cat'], vectorField());
  const outcome = await project
    .run({ models: { mine: server.target() } })
    .then(({ errors }) => messagesOf(errors), String);
  expect(outcome).toContain('gives 9 dimensions, more than the 8');
});

test.each([
  [{}, 'needs "resourceUri"'],
  [UNFILLED, 'unsetUri'],
  [{ resourceUri: 'https://models.invalid', modelName: null }, 'needs "modelName"'],
  [{ resourceUri: 'https://models.invalid', modelName: 'text-embedding-ada-002' }, 'exactly 1536'],
  [{ resourceUri: 'https://models.invalid', dimensions: 1537 }, 'at most 1536'],
])('with no stand-in, check refuses %j', async (rest, message) => {
  expect(await errorsOf(await projectOf(embed(rest), [], vectorField()))).toContain(message);
});
