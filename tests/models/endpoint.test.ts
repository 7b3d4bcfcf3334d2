import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterEach, expect, test, vi } from 'vitest';
import { apiKeyFor } from '../../src/models/endpoint.js';
import { resolveModel } from '../../src/models/resolve.js';
import { cosine, dot, openForTest, serve } from './support.js';

const KEY = 'sk-very-secret';
const settings = { modelsFolder: 'unused' };

afterEach(() => vi.unstubAllEnvs());

const vectorOf = (text: string) => [text.split('cat').length - 1, text.split('dog').length - 1, 1];

function answerInReverse(response: ServerResponse, input: string[]): unknown {
  const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
  return response.end(JSON.stringify({ data: data.reverse() }));
}

async function setUp(model: string = 'small') {
  vi.stubEnv('GRISTMILL_EMBEDDING_API_KEY', KEY);
  const answer = vi.fn(answerInReverse);
  const requests: { url?: string; authorization?: string; model: string; input: string[] }[] = [];
  const server = await serve(async (request, response) => {
    const body: any = await json(request);
    requests.push({ url: request.url, authorization: request.headers.authorization, ...body });
    answer(response, body.input);
  });
  const record = await resolveModel(`${server.url}/v1/#${model}`, settings);
  return { server, answer, requests, record, embedder: openForTest(record, settings) };
}

test('probes once, and records no key', async () => {
  const { server, record, requests } = await setUp();
  expect(record).toMatchObject({ reference: `${server.url}/v1#small`, dimensions: 3 });
  expect(JSON.stringify(record)).not.toContain(KEY);
  expect(await resolveModel(`${server.url}/v1/embeddings#small`, settings, record)).toBe(record);
  expect(requests).toMatchObject([{ url: '/v1/embeddings', model: 'small', authorization: `Bearer ${KEY}` }]);
});

test('batches, and returns unit vectors in the order of the texts', async () => {
  const { embedder, requests } = await setUp();
  const texts = Array.from({ length: 40 }, (_, i) => 'cat '.repeat(i));
  const vectors = await embedder.embed(texts, 'document');
  expect(requests.map(({ input }) => input.length)).toEqual([1, 32, 8]);
  expect(requests[1].input).not.toContain('');
  for (const [i, vector] of vectors.entries()) {
    expect(cosine(vector, vectorOf(texts[i]))).toBeCloseTo(1, 6);
    expect(dot(vector, vector)).toBeCloseTo(1, 6);
  }
});

test.each(['cat '.repeat(900) + 'dog '.repeat(900), '😀'.repeat(1001)])(
  'sends all of a long text, in windows: %#',
  async (text) => {
    const { embedder, requests } = await setUp();
    const { maxTokens, countTokens } = await embedder.budget();
    expect(await embedder.embed([text], 'document')).toHaveLength(1);
    expect(requests[1].input.join('')).toBe(text);
    for (const window of requests[1].input) {
      expect(countTokens(window)).toBeLessThanOrEqual(maxTokens);
      expect(window).not.toMatch(/\p{Cs}/u);
    }
  },
);

test('adds the prefixes of a known family', async () => {
  const { embedder, requests } = await setUp('nomic-embed-text:latest');
  await embedder.embed(['cat'], 'query');
  await embedder.embed(['cat'], 'document');
  expect(requests.slice(1).flatMap(({ input }) => input)).toEqual(['search_query: cat', 'search_document: cat']);
});

test('rides out a rate limit, an outage and a dropped connection', async () => {
  const { embedder, answer, requests } = await setUp();
  answer
    .mockImplementationOnce((response) => response.writeHead(429, { 'retry-after': '0.1' }).end())
    .mockImplementationOnce((response) => response.writeHead(503).end())
    .mockImplementationOnce((response) => response.destroy());
  expect(await embedder.embed(['cat'], 'query')).toHaveLength(1);
  expect(requests).toHaveLength(5);
});

test.each([
  [500, 'unavailable', 5],
  [401, 'invalid', 1],
  [307, 'invalid', 1],
])('reports the status %i, without the key', async (status, code, attempts) => {
  const { embedder, answer, requests } = await setUp();
  answer.mockImplementation((response) => response.writeHead(status, { location: '/moved' }).end(`no: ${KEY}`));
  const message = expect.stringContaining(`answered ${status}: no: [key]`);
  await expect(embedder.embed(['cat'], 'query')).rejects.toMatchObject({ code, message });
  expect(requests).toHaveLength(1 + attempts);
});

test.each([
  ['<html>', 'not JSON'],
  ['{"data": []}', 'one embedding for each text'],
  ['{"data": [{"embedding": [1, null, 1]}]}', 'one embedding for each text'],
  ['{"data": [{"embedding": [0, 0, 0]}]}', 'one embedding for each text'],
  ['{"data": [{"index": 4, "embedding": [1, 1, 1]}]}', 'one embedding for each text'],
  ['{"data": [{"embedding": [1, 1]}]}', 'now gives 2 dimensions'],
])('refuses the reply %s', async (reply, message) => {
  const { embedder, answer } = await setUp();
  answer.mockImplementation((response) => response.end(reply));
  await expect(embedder.embed(['cat'], 'query')).rejects.toThrow(message);
});

test('close rejects a request under way', async () => {
  const { embedder, answer } = await setUp();
  answer.mockImplementation(() => embedder.close());
  await expect(embedder.embed(['cat'], 'query')).rejects.toThrow('was stopped');
});

test('refuses a URL with no model or with a secret, and does not repeat it', async () => {
  const { url } = (await setUp()).server;
  await expect(resolveModel(url, settings)).rejects.toThrow('Name the model');
  for (const reference of [`${url}?api-key=${KEY}#small`, `${url.replace('//', `//me:${KEY}@`)}#small`]) {
    const error = await resolveModel(reference, settings).catch((thrown) => thrown);
    expect(error.message).toContain('GRISTMILL_EMBEDDING_API_KEY');
    expect(error.message).not.toContain(KEY);
  }
});

test("OpenAI's key is for OpenAI alone", () => {
  vi.stubEnv('GRISTMILL_EMBEDDING_API_KEY', '');
  vi.stubEnv('OPENAI_API_KEY', KEY);
  const urls = ['https://api.openai.com/v1', 'http://api.openai.com/v1', 'https://api.openai.com.example/v1'];
  expect(urls.map((url) => apiKeyFor(new URL(url)))).toEqual([KEY, undefined, undefined]);
});
