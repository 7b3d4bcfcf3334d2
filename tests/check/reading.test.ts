import { copyFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { JsonFile } from '../../src/check/json-file.js';
import { readSettings } from '../../src/check/settings-file.js';
import { Variables } from '../../src/check/variables.js';
import { Project, skill } from '../support/definitions.js';
import { check, lines, load, split } from './support.js';

const parsed = (text: string | Buffer, variables = {}) =>
  new JsonFile('x.json', Buffer.from(text), new Variables(variables));

describe('a file', () => {
  const text = '// é {{unset}}\r\n{\r\n\u00a0\u00a0"a": ["é\u00a0", /* b */ 2,],\r\n}';

  it.each([
    ['UTF-8', Buffer.from(text)],
    ['UTF-8 with a mark', Buffer.from(`\ufeff${text}`)],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('in %s may have comments, trailing commas and the spaces of web pages', (_, bytes) => {
    expect(parsed(bytes)).toMatchObject({ value: { a: ['é\u00a0', 2] }, gaps: [] });
  });

  it.each([
    ['{\n "a": 1\n "b": 2}', 3, 2, 'a comma is missing'],
    ['{\n "a": 1,\n "a": 2}', 3, 2, '"a" is given twice: here and on line 2'],
    ['{“a”: 1}', 1, 2, 'straight double quotes'],
    ['{"a": "C:\\docs"}', 1, 7, 'a backslash'],
    ['{"a": [1}', 1, 9, 'not valid JSON'],
    ['{}\n{}', 2, 1, 'one object'],
    ['```json\n{}\n```', 1, 1, 'code fence'],
    ['', 1, 1, 'empty'],
    [' \n', 1, 1, 'empty'],
    ['['.repeat(100_000), 1, 65, 'nested too deeply'],
    ['[}'.repeat(100_000), 1, expect.any(Number), 'nested too deeply'],
    [`"${'a'.repeat(5 * 2 ** 20)}"`, 1, 1, 'the limit is 4 MB'],
  ])('that is faulty is refused with its place (%#)', (content, line, column, cause) => {
    expect(parsed(content).fault).toMatchObject({ line, column, message: expect.stringContaining(cause) });
  });

  it('reads any JSON as JSON.parse does', () => {
    const property = fc.property(fc.json({ maxDepth: 5 }), (json) => {
      expect(parsed(json).value).toEqual(JSON.parse(json));
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});

describe('{{name}}', () => {
  it('takes the exact name, then underscores, then upper snake case', () => {
    const variables = { 'a-b': '1', a_b: 'no', c_d: '2', C_D: 'no', BLOB_URL_ROOT: '3' };
    expect(parsed('["{{a-b}}", "{{c-d}}", "{{ blobURLRoot }}"]', variables).value).toEqual(['1', '2', '3']);
  });

  it('gives any text as it is', () => {
    const property = fc.property(
      fc.string({ unit: fc.constantFrom('"', '\\', '$&', '\n', '{{v}}', 'é', ',') }),
      (v) => {
        expect(parsed('{"a": "<{{v}}>", "b": {{v}}}', { v }).value).toEqual({ a: `<${v}>`, b: v });
      },
    );
    fc.assert(property, { seed: 4 });
  });

  it('gives a number or a flag outside quotes', () => {
    expect(parsed('[{{n}}, {{f}}, "{{n}}"]', { n: '300', f: 'true' }).value).toEqual([300, true, '300']);
  });

  it('without a value is one error, which names the variable', async () => {
    expect(await check({ skills: [split('/document/content', { maximumPageLength: '{{pageSize}}' })] })).toEqual([
      'error skillset.json skills[0].maximumPageLength: {{pageSize}} has no value: set the environment variable PAGE_SIZE',
    ]);
  });

  it('needs no value where it is never read', async () => {
    const table = { tableName: 'items', source: '/document' };
    const project = await Project.open({
      datasource: { credentials: { connectionString: '{{unsetA}}' } },
      skillset: {
        cognitiveServices: { key: '{{unsetB}}' },
        knowledgeStore: { storageConnectionString: 'AccountKey={{unsetC}}', projections: [{ tables: [table] }] },
      },
      indexer: { cache: { storageConnectionString: '{{unsetD}}' } },
    });
    const { findings, pipelines } = await load(project);
    expect(findings).toEqual([]);
    expect(JSON.stringify(pipelines)).not.toContain('unset');
    expect(pipelines[0].indexer.cache).toEqual({});
    expect(lines((await load(project, { mounts: {} })).findings)).toEqual([expect.stringContaining('UNSET_A')]);
    expect((await load(project, { mounts: {} }, false)).findings).toEqual([]);
  });

  it('needs none in the address of a model that another stands in for', async () => {
    const address = {
      resourceUri: '{{unsetUri}}',
      apiKey: '{{unsetKey}}',
      deploymentId: 'd',
      modelName: 'text-embedding-3-small',
    };
    const skills = [
      skill('Text.AzureOpenAIEmbeddingSkill', { text: '/document/content' }, { embedding: 'v' }, address),
    ];
    expect(await check({ skills }, {}, { models: { d: 'some/model' } })).toEqual([]);
    expect(await check({ skills })).toEqual([
      expect.stringContaining('UNSET_URI'),
      expect.stringContaining('UNSET_KEY'),
    ]);
  });

  it('is never repeated in a finding', async () => {
    const variables = { long: 'hunter2/hunter2', short: 'pw1' };
    const skills = [
      split('{{long}}'),
      split('/document/{{short}}', { textSplitMode: '{{long}}', '{{short}}': 1 }, 'b'),
    ];
    const found = await check(
      { skills, indexer: { fieldMappings: [{ sourceFieldName: '{{short}}' }] } },
      {},
      { variables },
    );
    expect(found.length).toBeGreaterThan(4);
    expect(found.join()).not.toMatch(/hunter2|pw1/);
  });
});

describe('a folder', () => {
  it('may name its files in any letter case, and have more of each', async () => {
    const project = await Project.open({ skills: [split('/document/content')] });
    const at = (name: string) => join(project.definitions, name);
    const indexer = JSON.parse(readFileSync(at('indexer.json'), 'utf8'));
    renameSync(at('datasource.json'), at('DataSource.blobs.JSON'));
    project.save('indexer-10', { ...indexer, name: 'tenth' }).save('indexer-2', { ...indexer, name: 'second' });
    project.save('entities', ['not a definition']);
    const { pipelines, findings } = await load(project);
    expect(findings).toEqual([]);
    expect(pipelines.map(({ indexer }) => indexer.name)).toEqual(['indexer', 'second', 'tenth']);
  });

  it('lets the plain file win among those of one name', async () => {
    const project = await Project.open();
    project.save('skillset-2', { name: 'skills', skills: 'never read' });
    expect(lines((await load(project)).findings)).toEqual([
      'warning skillset.json name: "skills" is also defined in skillset-2.json, which is left out',
    ]);
    copyFileSync(join(project.definitions, 'skillset.json'), join(project.definitions, 'skillset-1.json'));
    rmSync(join(project.definitions, 'skillset.json'));
    expect(lines((await load(project)).findings)).toEqual([
      expect.stringMatching(/^error skillset-1.json .*skillset-2.json/),
    ]);
  });

  it('says which file is missing', async () => {
    const project = await Project.open();
    rmSync(join(project.definitions, 'index.json'));
    expect(lines((await load(project)).findings)).toEqual([expect.stringContaining('the folder has no index.json')]);
    rmSync(join(project.definitions, 'indexer.json'));
    expect(lines((await load(project)).findings)).toEqual([
      expect.stringMatching(/^error indexer.json : there is no such file/),
    ]);
    await expect(project.mill.check(join(project.root, 'nowhere'))).rejects.toMatchObject({ code: 'notFound' });
  });

  it('shows file, line and column on the command line, and runs nothing', async () => {
    const project = await Project.open({}, { 'a.txt': 'text' });
    const fields =
      '{"name": "items", "fields": [\n  {"name": "id", "type": "Edm.String", "key": true, "sortible": true}]}';
    writeFileSync(join(project.definitions, 'index.json'), fields);
    const checked = await project.cli(['check', 'definitions', '--mount', 'docs=docs']);
    expect(checked.code).toBe(1);
    expect(checked.stdout).toContain(
      'index.json:2:53: error: there is no property "sortible". Did you mean "sortable"?',
    );
    await expect(project.run()).rejects.toThrow('sortible');
  });

  it('counts the findings past a limit', async () => {
    const found = await check({
      index: Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`extra${at}`, 1])),
    });
    expect(found).toHaveLength(201);
    expect(found.at(-1)).toContain('800 more findings');
  });
});

describe('gristmill.json', () => {
  it('holds mounts and models', () => {
    const settings = readSettings('gristmill.json', Buffer.from('{"mount": {"a": "b"}, "model": {"*": "c/d"},}'));
    expect(settings).toEqual({ mount: { a: 'b' }, model: { '*': 'c/d' } });
  });

  it('is refused with the place of a mistake', () => {
    expect(() => readSettings('gristmill.json', Buffer.from('{\n"mounts": {}}'))).toThrow(
      'gristmill.json:2:1: there is no property "mounts". Did you mean "mount"?',
    );
  });
});
