import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineSkill } from '../../src/index.js';
import { asJson } from '../../src/models/as-json.js';
import { callJson } from '../../src/models/json-call.js';
import { Project, skill } from '../support/definitions.js';
import { sendJson, WebSkillServer } from '../support/endpoints.js';
import { around, CACHE, credentialGiving, errorsOf, messagesOf, outputsOf, projectOf, storedBytes } from './support.js';

const shout = ({ text }: { text: string }) => ({ loud: text.toUpperCase() });
const web = (uri: string, rest = {}) =>
  skill('Custom.WebApiSkill', { text: '/document/text' }, { loud: 'out' }, { name: 'web', uri, ...rest });

test('sends the protocol, with the method and headers given, and matches answers by id', async () => {
  const server = await WebSkillServer.start(shout);
  const definition = web(`${server.url}/api?code=a`, { httpMethod: 'PUT', httpHeaders: { 'X-Mode': 'fast' } });
  const project = await projectOf(definition, ['a', 'é']);
  expect(await project.run()).toMatchObject({ added: 2, errors: [], skills: { web: { ran: 2 } } });
  expect(await outputsOf(project)).toEqual({ a: 'A', é: 'É' });
  const values = [
    { recordId: '0', data: { text: 'a' } },
    { recordId: '1', data: { text: 'é' } },
  ];
  const headers = { 'x-mode': 'fast', 'content-type': 'application/json' };
  expect(server.calls).toMatchObject([{ method: 'PUT', path: '/api?code=a', headers, body: { values } }]);
});

test('fills batches across documents, and keeps as many calls under way as it may', async () => {
  const server = await WebSkillServer.start(shout);
  let release = () => {};
  const allUnderWay = new Promise<void>((resolve) => {
    release = resolve;
  });
  server.intercept = () => (server.calls.length === 3 ? release() : allUnderWay);
  const texts = Array.from({ length: 95 }, (_, at) => `t${at}`);
  await (await projectOf(web(server.url, { batchSize: 10, degreeOfParallelism: 3 }), texts)).run();
  expect(server.calls.map(({ body }) => body.values.length).sort()).toEqual([...Array(9).fill(10), 5]);
  expect(server.peak).toBe(3);
});

test('a record with errors loses its data and fails alone; warnings are reported', async () => {
  const server = await WebSkillServer.start(shout);
  const values = [
    { recordId: '0', data: { loud: 'A' }, errors: [{ message: 'no good' }] },
    { recordId: '1', data: { loud: 'B' }, errors: [], warnings: [{ message: 'mind this' }] },
    { recordId: '2', data: { loud: 'first' } },
    { recordId: '2', data: { loud: 'second' } },
    { recordId: '4', data: 'E' },
    { recordId: 5, data: { Loud: 'F' } },
    { recordId: 'unknown', data: {} },
    null,
  ];
  server.intercept = (_call, response) => sendJson(response, { values });
  const project = await projectOf(web(server.url), [...'abcdef']);
  const { errors, warnings } = await project.run();
  expect(await outputsOf(project)).toEqual({ b: 'B', f: null });
  expect(errors).toHaveLength(4);
  for (const part of ['no good', 'repeats', 'leaves out', '"data" is malformed'])
    expect(messagesOf(errors)).toContain(part);
  expect(messagesOf(warnings)).toContain('mind this');
  expect(messagesOf(warnings)).toContain('no "loud" (it has Loud)');
});

const JSON_TYPE = { 'content-type': 'application/json' };

test.each<[string, number, (response: ServerResponse) => unknown]>([
  ['answered 500: it broke', 1, (response) => response.writeHead(500).end('it broke')],
  ['answered 504', 1, (response) => response.writeHead(504).end()],
  ['answered 429: slow down', 3, (response) => response.writeHead(429).end('slow down')],
  ['answered 200, but the reply is not JSON: <html>', 1, (response) => response.end('<html>')],
  [
    'Content-Type is text/plain',
    1,
    (response) => response.writeHead(200, { 'content-type': 'text/plain' }).end('{"values":[]}'),
  ],
  ['no list "values"', 1, (response) => sendJson(response, [])],
  ['timed out', 1, (response) => response.writeHead(200, JSON_TYPE).write('{"values":')],
  ['Cannot call', 3, (response) => response.destroy()],
])('"%s" fails the records of that call alone, until the next run', async (message, attempts, answer) => {
  const server = await WebSkillServer.start(shout);
  server.intercept = ({ body }, response) => body.values[0].data.text === 'a' && answer(response);
  const project = await projectOf(
    web(server.url, { batchSize: 2, timeout: message === 'timed out' ? 'PT1S' : 'PT1M' }),
    [...'abc'],
  );
  const { errors } = await project.run();
  expect(errors.map((error) => error.message)).toEqual(Array(2).fill(expect.stringContaining(message)));
  expect(await outputsOf(project)).toEqual({ c: 'C' });
  expect(server.calls).toHaveLength(attempts + 1);
  server.intercept = () => {};
  expect(await project.run()).toMatchObject({ added: 2, failed: 0 });
});

test('an output that is nested without measure fails its record', async () => {
  const server = await WebSkillServer.start(shout);
  const deep = '['.repeat(5000) + ']'.repeat(5000);
  const reply = `{"values":[{"recordId":"0","data":{"loud":${deep}}},{"recordId":"1","data":{"loud":"B"}}]}`;
  server.intercept = (_call, response) => response.writeHead(200, JSON_TYPE).end(reply);
  const project = await projectOf(web(server.url), [...'ab']);
  expect(messagesOf((await project.run()).errors)).toContain('100 levels');
  expect(await outputsOf(project)).toEqual({ b: 'B' });
});

test('waits as long as Retry-After asks', async () => {
  const server = await WebSkillServer.start(shout);
  const arrivals: number[] = [];
  server.intercept = (_call, response) => {
    if (arrivals.push(performance.now()) === 1) response.writeHead(503, { 'retry-after': '1' }).end();
    else if (arrivals.length === 2) response.writeHead(502).end();
  };
  expect(await (await projectOf(web(server.url), ['a'])).run()).toMatchObject({ added: 1 });
  expect(arrivals[1] - arrivals[0]).toBeGreaterThanOrEqual(1000);
});

test('stops reading a reply that never ends', async () => {
  const server = await WebSkillServer.start(shout);
  const block = Buffer.alloc(2 ** 20, ' ');
  server.intercept = (_call, response) => {
    const more = () => response.destroyed || response.write(block, more);
    response.writeHead(200, JSON_TYPE).write('[', more);
  };
  const { errors } = await (await projectOf(web(server.url, { timeout: 'PT100S' }), ['a'])).run();
  expect(messagesOf(errors)).toContain('larger than 256 MB');
});

test('follows a redirect within its origin, and no other', async () => {
  const [server, other] = [await WebSkillServer.start(shout), await WebSkillServer.start(shout)];
  const moves: Record<string, string> = { '/near': '/near/', '/far': other.url, '/loop': '/loop' };
  server.intercept = ({ path }, response) => moves[path] && response.writeHead(307, { location: moves[path] }).end();
  const run = async (path: string) => (await projectOf(web(server.url + path), ['a'])).run();
  expect(await run('/near')).toMatchObject({ added: 1 });
  for (const path of ['/far', '/loop']) expect(messagesOf((await run(path)).errors)).toContain('answered 307');
  expect(other.calls).toEqual([]);
});

test('keys that the endpoint quotes back reach neither the report nor the store', async () => {
  const server = await WebSkillServer.start(({ text }, warn) => {
    warn('got made-up-header');
    if (text === 'b') throw new Error('bad made+up/code==');
    return { loud: text };
  });
  server.intercept = ({ path, headers, body }, response) =>
    body.values[0].data.text === 'a' && response.writeHead(401).end(`${path} ${headers.authorization}`);
  const rest = { batchSize: 1, httpHeaders: { Authorization: 'Bearer made-up-header' } };
  const project = await projectOf(web(`${server.url}/api?code=made%2Bup%2Fcode==`, rest), [...'abc'], CACHE);
  const report = await project.run();
  expect(messagesOf(report.errors)).toContain(`${server.url}/api answered 401`);
  expect(report).toMatchObject({ added: 1, failed: 2 });
  expect(JSON.stringify(report) + storedBytes(project)).not.toMatch(/made.{1,3}up/);
});

test('no spelling of a key survives in a message', async () => {
  const server = await WebSkillServer.start(shout);
  server.intercept = ({ path, headers }, response) =>
    sendJson(response, [path, new URL(path, server.url).searchParams.get('code'), headers['x-key']], 403);
  const check = fc.asyncProperty(fc.string({ maxLength: 12 }), async (middle) => {
    const key = `QQ${middle}ZZ`;
    const url = new URL(`/api?${new URLSearchParams({ code: key })}`, server.url);
    const call = callJson(
      { url, headers: { 'x-key': `${key}!` }, timeoutMs: 60_000 },
      '{}',
      new AbortController().signal,
    );
    await expect(call).rejects.toMatchObject({ status: 403, message: expect.not.stringMatching(/QQ|ZZ/) });
  });
  await fc.assert(check, { seed: 3, numRuns: 60 });
});

test('under a cache, results are shared only by calls with the same URL and headers', async () => {
  const server = await WebSkillServer.start(shout);
  const define = (code: string, tenant: string) =>
    around(web(`${server.url}/?code=${code}`, { httpHeaders: { 'x-tenant-key': tenant } }), CACHE);
  const project = await projectOf({}, ['a']);
  const calls = [];
  for (const [code, tenant] of [
    ['de', 'x'],
    ['de', 'x'],
    ['fr', 'x'],
    ['fr', 'y'],
  ]) {
    await project.define(define(code, tenant)).run();
    calls.push(server.calls.length);
  }
  expect(calls).toEqual([1, 1, 2, 3]);
});

test('vectors are sent as lists, and bytes as base64', async () => {
  const server = await WebSkillServer.start(() => ({ loud: 'x' }));
  const vector = defineSkill({
    type: '#Test.Vector',
    inputs: {},
    outputs: { vector: 'vector' },
    run: () => ({ vector: Float32Array.of(1, 0.5) }),
  });
  const skills = [
    skill('#Test.Vector', {}, { vector: 'vector' }),
    skill('Custom.WebApiSkill', { vector: '/document/vector' }, { loud: 'out' }, { uri: server.url }),
  ];
  await (await projectOf({}, ['a'], { skills })).run({ skills: [vector] });
  expect(server.records).toEqual([{ vector: [1, 0.5] }]);
  const bytes = { bytes: Uint8Array.of(1, 2), inner: [Buffer.from('hi')] };
  expect(JSON.stringify(bytes, asJson)).toBe('{"bytes":"AQI=","inner":["aGk="]}');
});

test('signs in with an identity for authResourceId', async () => {
  const server = await WebSkillServer.start(shout);
  const azureCredential = credentialGiving('made-up-token');
  const project = await projectOf(web(server.url, { authResourceId: 'api://app', batchSize: 1 }), [...'ab']);
  await project.run({ azureCredential });
  expect(azureCredential.scopes).toEqual(['api://app/.default']);
  expect(server.calls.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill('Bearer made-up-token'));
});

test('a stopped job ends its calls and blames no document', async () => {
  const server = await WebSkillServer.start(shout);
  const stop = new AbortController();
  server.intercept = () => {
    stop.abort();
    return sleep(200_000, undefined, { ref: false });
  };
  const project = await projectOf(web(server.url, { timeout: 'PT230S' }), [...'ab']);
  expect(await project.run({ signal: stop.signal })).toMatchObject({ failed: 0, added: 0 });
});

test.each([
  [{ uri: 'http://skill.invalid/?code=hush' }, 'https://'],
  [{ uri: 'hush' }, 'whole URL'],
  [{ uri: 'https://me:hush@skill.invalid' }, 'password'],
  [{ httpHeaders: { cookie: 'hush' } }, '"cookie" cannot be set'],
  [{ httpHeaders: { 'x-key': 'hush\r\nx: y' } }, 'cannot hold'],
  [{ httpMethod: 'GET' }, 'httpMethod'],
  [{ timeout: 'PT4M' }, '230'],
  [{ timeout: '30' }, 'PT30S'],
  [{ degreeOfParallelism: 11 }, 'degreeOfParallelism'],
  [{ batchSize: 0 }, 'batchSize'],
  [{ batchSise: 1 }, 'batchSise'],
])('check refuses %j', async (rest, message) => {
  const errors = await errorsOf(await Project.open(around(web('https://skill.invalid', rest))));
  expect(errors).toContain(message);
  expect(errors).not.toContain('hush');
});
