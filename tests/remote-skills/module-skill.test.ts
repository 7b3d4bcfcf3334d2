import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { type Project, skill } from '../support/definitions.js';
import { errorsOf, messagesOf, outputsOf, projectOf } from './support.js';

function save(project: Project, files: Record<string, string>): Project {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project.definitions, name)), { recursive: true });
    writeFileSync(join(project.definitions, name), text);
  }
  return project;
}

/** The first file is the skill's. */
async function projectWith(files: Record<string, string>, texts = ['a'], rest = {}): Promise<Project> {
  const parameters = { name: 'own', file: Object.keys(files)[0], ...rest };
  return save(
    await projectOf(skill('#Gristmill.ModuleSkill', { text: '/document/text' }, { out: 'out' }, parameters), texts),
    files,
  );
}

test.each([
  ['skill.mjs', "const mark = await Promise.resolve('!'); export default ({ text }) => ({ out: text + mark });"],
  ['skill.js', "export function shout({ text }) { return { out: text + '!' }; }"],
  [
    'skill.js',
    "sloppy = require('node:path').basename('/!'); module.exports = async ({ text }) => ({ out: text + sloppy });",
  ],
  [
    'skill.mjs',
    `#!/usr/bin/env node
    import { createRequire } from 'node:module';
    const require = createRequire(import.meta.url), __dirname = '/!';
    export default ({ text }) => ({ out: text + require('node:path').basename(__dirname) });`,
  ],
  ['skill.cjs', "exports.shout = ({ text }) => ({ out: text + '!' });"],
  ['skill.ts', "enum Mark { Loud = '!' } export default ({ text }: { text: string }) => ({ out: text + Mark.Loud });"],
  [
    'skill.cjs',
    `module.exports = require('gristmill').defineSkill({
      type: '#Own', inputs: { text: 'string' }, outputs: { out: 'string' }, run: ({ text }) => ({ out: text + '!' }) });`,
  ],
])('runs %s: %s', async (name, source) => {
  const project = await projectWith({ [name]: source });
  expect((await project.run()).errors).toEqual([]);
  expect(await outputsOf(project)).toEqual({ a: 'a!' });
});

test('a defined skill has its own parameters, batches and required inputs', async () => {
  const source = `import { defineSkill } from 'gristmill';
    export const other = () => ({});
    export const sizes = defineSkill({
      type: '#Own', inputs: { text: 'string' }, outputs: { out: 'string' },
      parameters: { unit: '' }, batchSize: 3, parallelism: 1,
      runBatch: (records, { parameters }) => records.map(() => ({ out: records.length + parameters.unit })),
    });`;
  const project = await projectWith({ 'skill.ts': source }, [...'abcd', 5 as never], {
    export: 'sizes',
    parameters: { unit: 'x' },
  });
  expect(messagesOf((await project.run()).warnings)).toContain('"text" is not a string');
  expect(await outputsOf(project)).toEqual({ a: '1x', b: '3x', c: '3x', d: '3x', 5: null });
});

test('each file knows its own place, and packages load from theirs', async () => {
  const project = await projectWith({
    'skill.ts': `import { note } from './lib/note.js'; import own from 'own'; import { modern } from '@own/modern';
      export default () => ({ out: [note, own, modern].join() });`,
    'lib/note.ts': `import { readFileSync } from 'node:fs';
      export const note: string = readFileSync(new URL('./note.txt', import.meta.url), 'utf8');`,
    'lib/note.txt': 'beside',
    'node_modules/own/index.js': "module.exports = require('path').basename(__dirname);",
    'node_modules/@own/modern/package.json': '{ "type": "module", "exports": { "import": "./main.js" } }',
    'node_modules/@own/modern/main.js': "export const modern = 'modern';",
  });
  expect((await project.run()).errors).toEqual([]);
  expect(await outputsOf(project)).toEqual({ a: 'beside,own,modern' });
});

test('an edit to the file or to anything that it imports is seen by the same process', async () => {
  const source = (end: string) =>
    `import { mark } from './lib/mark'; export default ({ text }) => ({ out: text + mark + '${end}' });`;
  const project = await projectWith({
    'skill.ts': source(''),
    'lib/mark.ts': "import marks from './marks.json'; export const mark = marks[0];",
    'lib/marks.json': '["!"]',
  });
  await project.run();
  expect(await save(project, { 'lib/unused.ts': '' }).run()).toMatchObject({ unchanged: 1 });
  await save(project, { 'lib/marks.json': '["?"]' }).run();
  expect(await outputsOf(project)).toEqual({ a: 'a?' });
  await save(project, { 'skill.ts': source('.') }).run();
  expect(await outputsOf(project)).toEqual({ a: 'a?.' });
});

test('a throw, a crash and a hang each cost one document, and printing spoils no JSON', async () => {
  const source = `export default ({ text }: { text: string }) => {
    console.log('printed', text);
    if (text === 'throw') throw new Error('no good');
    if (text === 'crash') exitLeavingChild();
    while (text === 'hang');
    return { out: text };
  };
  function exitLeavingChild() {
    const untilGone = 'setInterval(() => process.kill(' + process.ppid + ', 0), 200)';
    require('node:child_process').spawn(process.execPath, ['-e', untilGone], { stdio: 'inherit' });
    process.exit(3);
  }`;
  const project = await projectWith({ 'skill.ts': source }, ['a', 'throw', 'crash', 'hang', 'b'], { timeout: 'PT5S' });
  const { stdout, stderr } = await project.cli(['run', 'definitions', '--mount', 'docs=docs', '--json']);
  const errors = messagesOf(JSON.parse(stdout).errors);
  for (const part of ['no good (skill.ts:3)', 'crashed (exit 3)', 'timed out after 5 s'])
    expect(errors).toContain(part);
  expect(await outputsOf(project)).toEqual({ a: 'a', b: 'b' });
  expect(stderr).toContain('printed a');
});

test.each([
  [{ 'skill.ts': 'export default () => {\n  return {;\n};' }, 'skill.ts:2:11'],
  [{ 'skill.js': "import './lib.js';", 'lib.js': '\nlet x = __dirname +;' }, 'lib.js:2:20'],
  [{ 'skill.js': "import 'not-installed';" }, 'skill.js:1:8: Could not resolve "not-installed"'],
  [{ 'other.js': '' }, 'there is no file', { file: 'skill.js' }],
])('check and run refuse %j', async (files, message, rest = {}) => {
  const project = await projectWith(files, ['a'], rest);
  expect(await errorsOf(project)).toContain(message);
  await expect(project.run()).rejects.toThrow(message);
});

test('check and plan run none of the file', async () => {
  const source = "require('fs').writeFileSync(__dirname + '/ran', ''); module.exports = () => ({ out: '' });";
  const project = await projectWith({ 'skill.cjs': source });
  expect(await errorsOf(project)).toBe('');
  await project.mill.plan(project.definitions, project.options());
  expect(existsSync(join(project.definitions, 'ran'))).toBe(false);
  await project.run();
  expect(existsSync(join(project.definitions, 'ran'))).toBe(true);
});

test.each([
  ["throw new Error('at load');", 'cannot be used: at load (skill.mjs:1)'],
  ['export const number = 1;', 'exports neither'],
  ['export const one = () => {}, two = () => {};', 'one of its exports: one, two'],
  ["export default { type: '#Own', inputs: {}, outputs: { out: 'any' }, run() {} };", 'no input "text"'],
])('a file with %s fails with the cause', async (source, message) => {
  expect(messagesOf((await (await projectWith({ 'skill.mjs': source })).run()).errors)).toContain(message);
});
