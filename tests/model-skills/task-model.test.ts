import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readManifest } from '../../src/models/local/build-layout.js';
import { type ModelTask, taskModel } from '../../src/models/local/task-model.js';
import { copyModelFile } from '../../src/models/local/workspace.js';
import { temporaryFolder } from '../models/support.js';
import { startHub, TOY_TRANSLATOR } from './support.js';

const TASK: ModelTask = {
  role: 'copying',
  format: 'copy-1',
  async build(files, build, precision) {
    await copyModelFile(files, 'vocab.json', join(build, 'words.json'));
    return { precision };
  },
};
const open = (target: string, modelsFolder: string, task = TASK) =>
  taskModel(target, task, { modelsFolder }, new AbortController().signal);

test('downloads on demand, once, and lets the first of two builds win', async () => {
  const { requests, modelsFolder } = await startHub({ 'acme/toy': TOY_TRANSLATOR });
  const twins = [open('acme/toy', modelsFolder), open('acme/toy', modelsFolder)];
  expect(requests).toEqual([]);
  const [build, same] = await Promise.all(twins.map((model) => model.ready()));
  expect(same).toBe(build);
  expect(readFileSync(join(build, 'words.json'))).toEqual(readFileSync(join(TOY_TRANSLATOR, 'vocab.json')));
  expect(readManifest(build)).toEqual({ precision: 'int8' });

  requests.length = 0;
  expect(await open('acme/toy', modelsFolder).ready()).toBe(build);
  expect(requests).toEqual([]);
  expect(readdirSync(join(modelsFolder, 'unfinished'))).toEqual([]);
});

test('has an identity that follows the format, the precision and the files of a folder', () => {
  const folder = temporaryFolder();
  cpSync(TOY_TRANSLATOR, folder, { recursive: true });
  const identityOf = (target: string, task = TASK) => open(target, 'unused', task).identity;
  const before = identityOf(folder);
  expect(identityOf(folder)).toBe(before);
  expect(identityOf(`${folder}#fp32`)).not.toBe(before);
  expect(identityOf(folder, { ...TASK, format: 'copy-2' })).not.toBe(before);
  writeFileSync(join(folder, 'vocab.json'), '{}');
  expect(identityOf(folder)).not.toBe(before);
});

test('leaves nothing of a failed build, and says what to do', async () => {
  const { modelsFolder } = await startHub({ 'acme/toy': TOY_TRANSLATOR });
  const failing = { ...TASK, build: () => Promise.reject(new Error('it is upside down')) };
  await expect(open('acme/toy', modelsFolder, failing).ready()).rejects.toThrow(
    'Cannot run the model acme/toy: it is upside down',
  );
  await expect(open('acme/other', modelsFolder).ready()).rejects.toThrow(/403.*--model copying=TARGET/);
  expect(readdirSync(modelsFolder, { recursive: true })).toEqual(['unfinished']);
  expect(() => open('http://127.0.0.1/v1?key=secret#m', modelsFolder)).toThrow(
    /^The model for copying must be a hub id or a folder, not a URL$/,
  );
});
