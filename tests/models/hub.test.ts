import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { resolveModel } from '../../src/models/resolve.js';
import type { ModelSettings } from '../../src/models/settings.js';
import { openForTest, serve, temporaryFolder } from './support.js';
import { writeTinyModel } from './tiny-model.js';

const ID = 'acme/tiny';
const FILES = ['config.json', 'tokenizer.json', 'model.safetensors', '1_Pooling/config.json', 'pytorch_model.bin'];

afterEach(() => vi.unstubAllEnvs());

async function startHub() {
  const commits = temporaryFolder();
  await writeTinyModel(join(commits, 'first'), 1);
  await writeTinyModel(join(commits, 'second'), 2);
  const state = {
    main: 'first',
    requests: [] as { url: string; authorization?: string }[],
    sendWeights: (response: ServerResponse, bytes: Buffer): unknown => response.end(bytes),
  };
  const server = await serve(({ url = '', headers }, response) => {
    state.requests.push({ url, authorization: headers.authorization });
    const [, revision] = url.match(`^/api/models/${ID}/revision/(.+)`) ?? [];
    if (revision) {
      const siblings = FILES.map((rfilename) => ({ rfilename }));
      return response.end(JSON.stringify({ sha: revision === 'main' ? state.main : revision, siblings }));
    }
    const [, file] = url.match(`^/${ID}/resolve/(.+)`) ?? [];
    if (!file) return response.writeHead(404).end();
    const bytes = readFileSync(join(commits, file));
    response.setHeader('content-length', bytes.length);
    return file.endsWith('.safetensors') ? state.sendWeights(response, bytes) : response.end(bytes);
  });
  vi.stubEnv('HF_ENDPOINT', server.url);
  vi.stubEnv('HF_TOKEN', 'hub-token');
  vi.stubEnv('HF_HUB_OFFLINE', '');
  const settings: ModelSettings = { modelsFolder: temporaryFolder() };
  return { state, server, settings, commits };
}

function dropHalfway(response: ServerResponse, bytes: Buffer): void {
  response.write(bytes.subarray(0, bytes.length / 2), () => response.destroy());
}

test('downloads what it needs once, with progress and the token', async () => {
  const { state, settings, commits } = await startHub();
  const onDownload = vi.fn();
  const record = await resolveModel(ID, { ...settings, onDownload });
  const size = readFileSync(join(commits, 'first/model.safetensors')).length;
  expect(record).toMatchObject({ reference: ID, details: { revision: 'first' } });
  expect(onDownload).toHaveBeenCalledWith({ file: 'model.safetensors', receivedBytes: size, totalBytes: size });
  expect(state.requests.map(({ authorization }) => authorization)).toEqual(Array(5).fill('Bearer hub-token'));

  expect(await resolveModel(ID, settings)).toEqual(record);
  await openForTest(record, settings).embed(['cat'], 'query');
  expect(state.requests).toHaveLength(5);
  expect((await resolveModel(join(commits, 'first'), settings)).identity).toBe(record.identity);
});

test('keeps the pinned revision when the hub moves on and the cache is cleared', async () => {
  const { state, settings } = await startHub();
  const record = await resolveModel(ID, settings);
  const before = await openForTest(record, settings).embed(['cat'], 'query');
  rmSync(settings.modelsFolder, { recursive: true });
  Object.assign(state, { main: 'second', requests: [] });

  expect(await resolveModel(ID, settings, record)).toBe(record);
  expect(state.requests).toEqual([]);
  expect(await openForTest(record, settings).embed(['cat'], 'query')).toEqual(before);
  expect((await resolveModel(`${ID}@second`, settings, record)).identity).not.toBe(record.identity);
});

test('restores, once, a cache that is cleared under an open embedder', async () => {
  const { state, settings } = await startHub();
  const embedder = openForTest(await resolveModel(ID, settings), settings);
  const before = await embedder.embed(['cat'], 'query');
  rmSync(settings.modelsFolder, { recursive: true });
  state.requests = [];
  expect(await Promise.all([1, 2, 3].map(() => embedder.embed(['cat'], 'query')))).toEqual([before, before, before]);
  expect(state.requests).toHaveLength(5);
});

test('refuses a pinned revision whose content changed', async () => {
  const { settings, commits } = await startHub();
  const record = await resolveModel(ID, settings);
  rmSync(settings.modelsFolder, { recursive: true });
  await writeTinyModel(join(commits, 'first'), 3);
  await expect(openForTest(record, settings).budget()).rejects.toThrow(`--embedding ${ID}@first`);
});

test('tries a dropped download again', async () => {
  const { state, settings, commits } = await startHub();
  state.sendWeights = vi.fn(state.sendWeights).mockImplementationOnce(dropHalfway);
  const { identity } = await resolveModel(ID, settings);
  expect(state.sendWeights).toHaveBeenCalledTimes(2);
  expect(identity).toBe((await resolveModel(join(commits, 'first'), settings)).identity);
});

test('close ends a download under way, and keeps none of it', async () => {
  const { state, settings } = await startHub();
  const embedder = openForTest(await resolveModel(ID, settings), settings);
  rmSync(settings.modelsFolder, { recursive: true });
  const stalled = new Promise((resolve) => {
    state.sendWeights = (response, bytes) => response.write(bytes.subarray(0, 1000), resolve);
  });
  const rejected = expect(embedder.budget()).rejects.toThrow('was stopped');
  await stalled;
  await embedder.close();
  await rejected;
  await vi.waitFor(() => expect(readdirSync(settings.modelsFolder, { recursive: true })).toEqual(['unfinished']));
});

test('two installs at once agree, and clear away only what was abandoned long ago', async () => {
  const { settings } = await startHub();
  const [old, recent] = ['old', 'recent'].map((name) => join(settings.modelsFolder, 'unfinished', name));
  for (const folder of [old, recent]) mkdirSync(folder, { recursive: true });
  utimesSync(old, 1, 1);
  const [one, other] = await Promise.all([resolveModel(ID, settings), resolveModel(ID, settings)]);
  expect(one).toEqual(other);
  expect(readdirSync(join(settings.modelsFolder, 'builds'))).toEqual([one.identity]);
  expect([existsSync(old), existsSync(recent)]).toEqual([false, true]);
});

test('says what to do about an unknown model, offline mode and no network', async () => {
  const { state, server, settings } = await startHub();
  await expect(resolveModel('acme/other', settings)).rejects.toThrow(/404 for the model acme\/other.*HF_TOKEN/);

  vi.stubEnv('HF_HUB_OFFLINE', '1');
  await expect(resolveModel(ID, settings)).rejects.toThrow(/HF_HUB_OFFLINE.*--embedding.*--no-embed/);
  expect(state.requests).toHaveLength(1);

  vi.stubEnv('HF_HUB_OFFLINE', '0');
  await server.stop();
  await expect(resolveModel(ID, settings)).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringMatching(/ECONNREFUSED.*--embedding.*--no-embed/),
  });
});
