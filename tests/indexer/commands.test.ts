import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, skill } from '../support/definitions.js';
import { CSV, csv } from './support.js';

const split = (source: string) =>
  skill('Text.SplitSkill', { text: source }, { textItems: 'sentences' }, { name: 'split', textSplitMode: 'sentences' });
const DEFINITIONS = {
  configuration: CSV,
  fields: { text: 'Edm.String', sentences: 'Collection(Edm.String)' },
  skills: [split('/document/text')],
  outputs: { sentences: '/document/sentences/*' },
};
const MOUNT = ['--mount', 'docs=docs'];

test('check, plan, run, search, inspect and reset work together', async () => {
  const project = await Project.open(DEFINITIONS, { 'a.csv': csv('a:Oats grow. Rye too.', 'b:Malt is roasted.') });
  const output = async (...args: string[]) => {
    const { code, stdout, stderr } = await project.cli(args);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  expect(await output('check', 'definitions', ...MOUNT)).toBe('0 errors, 0 warnings.\n');
  expect(await output('plan', 'definitions', ...MOUNT)).toMatch(/2 to add.*split +2 +0/s);
  const inspected = JSON.parse(
    await output('inspect', 'docs/a.csv', '--definitions', 'definitions', '--document', '2', '--json'),
  );
  expect(inspected.calls).toMatchObject([{ skill: 'split', inputs: { text: 'Malt is roasted.' } }]);
  expect(inspected.tree).toContainEqual({ path: '/document/sentences', value: ['Malt is roasted.'], skill: 'split' });
  expect(existsSync(project.mill.dataFolder)).toBe(false);

  expect(JSON.parse(await output('run', 'definitions', ...MOUNT, '--json'))).toMatchObject({
    status: 'succeeded',
    added: 2,
  });
  expect(await output('search', 'malt', '--index', 'items')).toMatch(/docs\/a\.csv.*Malt is roasted/s);
  expect(await output('reset', 'definitions', '--document', 'b')).toBe('indexer: the next run redoes 1 document.\n');
  expect(await output('run', 'definitions', ...MOUNT)).toMatch(/1 modified, 1 unchanged/);
  expect(await output('status')).toMatch(/items: 2 documents/);
});

test('invalid definitions are refused with their place, before anything changes', async () => {
  const project = await Project.open({ ...DEFINITIONS, skills: [split('text')] }, { 'a.csv': csv('a:Oats.') });
  const { code, stdout, stderr } = await project.cli(['run', 'definitions', ...MOUNT, '--json']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/definitions\/skillset\.json:\d+:\d+: error: .*not a path/);
  expect(JSON.parse(stdout)).toMatchObject({
    status: 'failed',
    errors: [{ file: join(project.definitions, 'skillset.json') }],
  });
  expect(existsSync(project.mill.dataFolder)).toBe(false);
});
