import { describe, expect, it } from 'vitest';
import { type Overrides, Project, skill } from '../support/definitions.js';
import { check, lines, load, remote, shaper, split } from './support.js';

const CONTENT = '/document/content';
const PAGE = '/document/pages/*';
const PAGES = split(CONTENT);
const TEXTS = 'Collection(Edm.String)';
const phrases = (source: string, rest: object = {}) =>
  skill('Text.KeyPhraseExtractionSkill', { text: source }, { keyPhrases: 'phrases' }, rest);
const embed = (rest: object = {}) =>
  skill(
    'Text.AzureOpenAIEmbeddingSkill',
    { text: CONTENT },
    { embedding: 'v' },
    {
      resourceUri: 'https://models.invalid',
      deploymentId: 'd',
      modelName: 'text-embedding-3-small',
      apiKey: 'k',
      ...rest,
    },
  );
const vector = (dimensions: number) => ({ v: { type: 'Collection(Edm.Single)', dimensions } });
const mapped = (...fieldMappings: object[]) => ({ fieldMappings });
const projected = (rest: object): Overrides => {
  const selector = {
    targetIndexName: 'items',
    sourceContext: PAGE,
    parentKeyFieldName: 'parent',
    mappings: [],
    ...rest,
  };
  return {
    skills: [PAGES],
    fields: { parent: 'Edm.String', n: 'Edm.Int32' },
    skillset: { indexProjections: { selectors: [selector] } },
  };
};
const stored = (group: object): Overrides => ({
  skills: [PAGES],
  skillset: { knowledgeStore: { projections: [group] } },
});
const blob = { storageContainer: 'blobs', source: '/document' };

async function expectOnly(severity: string, overrides: Overrides, cause: string, files = {}) {
  const found = await check(overrides, files);
  expect(found).toEqual([expect.stringContaining(cause)]);
  expect(found[0].split(' ')[0]).toBe(severity);
}

describe('errors', () => {
  it.each<[string, Overrides]>([
    [
      'dataSourceName: there is no datasource "sourc". Did you mean "source"?',
      { indexer: { dataSourceName: 'sourc' } },
    ],
    [
      '--mount "other=DIR"',
      { datasource: { container: { name: 'other' }, credentials: { connectionString: '<redacted>' } } },
    ],
    ['Did you mean "#Microsoft.Skills.Text.SplitSkill"?', { skills: [skill('Text.Split', {}, {})] }],
    ['VectorizeSkill is not supported', { skills: [skill('Vision.VectorizeSkill', {}, {})] }],
    [
      'no parameter "maxPageLength". Did you mean "maximumPageLength"?',
      { skills: [split(CONTENT, { maxPageLength: 500 })] },
    ],
    [
      'skills[0].maximumPageLength: skill "#1": "maximumPageLength"',
      { skills: [split(CONTENT, { maximumPageLength: 5 })] },
    ],
    ['there is no output "textitem"', { skills: [split(CONTENT, { outputs: [{ name: 'textitem' }] })] }],
    ['the input "text" is missing', { skills: [split(CONTENT, { inputs: [] })] }],
    ['is one name, not a path', { skills: [split(CONTENT, {}, '/document/pages')] }],
    ['inputs[0].source: "content" is not a path', { skills: [split('content')] }],
    ['skills[0].context: "document" is not a path', { skills: [split(CONTENT, { context: 'document' })] }],
    ['skills[0].inputs[0].source', { skills: [shaper({ a: '= 1 +' })] }],
    [
      'needs its own output: #1 → #2 → #1',
      { skills: [shaper({ a: '/document/b' }, 'a'), shaper({ b: '/document/a' }, 'b')] },
    ],
    ['at most 5000 inputs', { skills: ['a', 'b'].map((target) => shaper({ ...Array(2600).fill(CONTENT) }, target)) }],
    ['both write /document/pages', { skills: [PAGES, PAGES] }],
    ['also named "#2"', { skills: [split(CONTENT, { name: '#2' }, 'a'), PAGES] }],
    ['writes /document/content, which exists already', { skills: [shaper({ a: '=1' }, 'content')] }],
    ['has no field "titel". Did you mean "title"?', { fields: { title: 'Edm.String' }, outputs: { titel: CONTENT } }],
    ['has no field "x"', { indexer: mapped({ sourceFieldName: 'content', targetFieldName: 'x' }) }],
    ['"id" is the key', { outputs: { id: CONTENT } }],
    ['another mapping also fills "A"', { fields: { a: 'Edm.String' }, outputs: { a: CONTENT, A: CONTENT } }],
    [
      'fieldMappings[0].mappingFunction',
      { indexer: mapped({ sourceFieldName: 'content', targetFieldName: 'id', mappingFunction: { name: 'rot13' } }) },
    ],
    ['there is no encoding', { configuration: { encoding: 'klingon' } }],
    ['there is no index "chunks"', projected({ targetIndexName: 'chunks' })],
    ['"n" cannot hold the parent\'s key', projected({ parentKeyFieldName: 'n' })],
    ['mappings[0].name: index "items" has no field "x"', projected({ mappings: [{ name: 'x', source: PAGE }] })],
    [
      'field "n" is of type Edm.Int32, and gets a list of strings',
      projected({ mappings: [{ name: 'n', source: '/document/pages' }] }),
    ],
    ['"tableName" must be', stored({ tables: [{ tableName: 'my table', source: '/document' }] })],
    ['also writes the container "blobs"', stored({ objects: [blob, blob] })],
    ['is not a path', stored({ objects: [{ ...blob, source: '=1' }] })],
    [
      'gives 256 dimensions, and field "v" has 1536',
      { skills: [embed({ dimensions: 256 })], fields: vector(1536), outputs: { v: '/document/v' } },
    ],
    [
      'gives 1536 dimensions, and field "v" has 3072',
      { skills: [embed()], fields: vector(3072), outputs: { v: '/document/v' } },
    ],
    [
      'gives 256 dimensions',
      {
        skills: [embed({ dimensions: 256 }), shaper({ w: '/document/v' })],
        fields: vector(3),
        outputs: { v: '/document/shaped/w' },
      },
    ],
    [
      'gets a list of vectors. An index projection',
      { skills: [PAGES, embed({ context: PAGE })], fields: vector(1536), outputs: { v: `${PAGE}/v` } },
    ],
    [
      'field "c/n" is of type Edm.Double, and gets a list of strings',
      {
        skills: [PAGES, shaper({ n: PAGE })],
        fields: { c: { type: 'Edm.ComplexType', fields: [{ name: 'n', type: 'Edm.Double' }] } },
        outputs: { c: '/document/shaped' },
      },
    ],
  ])('%s', (cause, overrides) => expectOnly('error', overrides, cause));

  it('are all reported at once', async () => {
    const found = await check({
      datasource: { colour: 'red' },
      skills: [split('content', { size: 1 }), phrases('/document/contnt')],
      outputs: { nowhere: '/document/pages' },
    });
    expect(found.map((line) => line.split(':')[0])).toEqual([
      'error datasource.json colour',
      'error skillset.json skills[0].inputs[0].source',
      'error skillset.json skills[0].size',
      'warning skillset.json skills[1].inputs[0].source',
      'error indexer.json outputFieldMappings[0].targetFieldName',
    ]);
  });
});

describe('warnings', () => {
  const out = (path: string, ...skills: object[]): Overrides => ({
    skills,
    fields: { out: TEXTS },
    outputs: { out: path },
  });
  const perPage = phrases(PAGE, { context: PAGE });
  const csv = { parsingMode: 'delimitedText' };

  it.each<[string, Overrides]>([
    ['/document/contnt. The nearest path that exists is /document/content', out('/document/contnt')],
    [`exists is ${PAGE}/phrases`, out('/document/pages/phrases', PAGES, perPage)],
    [`exists is ${PAGE}/phrases`, out(`${PAGE}/keyPhrases`, PAGES, perPage)],
    ['/document/content is a string, not a list', out(`${CONTENT}/*`)],
    ['so /document/pages/* is used. In Azure, paths are case-sensitive', out('/document/Pages/*', PAGES)],
    ['nothing produces /document/titel', { skills: [shaper({ a: "= 'a' + $(/document/titel)" })] }],
    ['with an imageAction', out('/document/normalized_images/*/data')],
    ['allowSkillsetToReadFileData', out('/document/file_data')],
    ['nothing produces /document/content', { ...out(CONTENT), configuration: { dataToExtract: 'storageMetadata' } }],
    ['exists is /document/sections/h1', { ...out('/document/h1'), configuration: { parsingMode: 'markdown' } }],
    [
      'skills[0].context: nothing produces',
      out('/document/nowhere/phrases', phrases(CONTENT, { context: '/document/nowhere' })),
    ],
    ['takes a string as "text", and gets a list of strings. To run it for each', { skills: [PAGES, phrases(PAGE)] }],
    ['text that spells no such value', { fields: { n: 'Edm.Int32' }, outputs: { n: CONTENT } }],
    [
      'only paths read this mapping',
      { ...out('/document/x'), indexer: mapped({ sourceFieldName: 'content', targetFieldName: 'x' }) },
    ],
    [
      'exists is /document/metadata_storage_name',
      { indexer: mapped({ sourceFieldName: 'metadata_storage_nam', targetFieldName: 'id' }) },
    ],
    ['the schedule is not applied', { indexer: { schedule: { interval: 'PT2H' } } }],
    ['no indexer uses "skills"', { indexer: { skillsetName: null } }],
    [
      'Azure would refuse the source type sqlite; the "resourceUri" of skill "#1"',
      { datasource: remote('sqlite'), skills: [embed({ resourceUri: 'http://127.0.0.1:1' })] },
    ],
    ['/document/page, unless the source has it', { ...out('/document/page', PAGES), datasource: remote('azuresql') }],
    [
      '/document/phrases, unless the source has it',
      { ...out('/document/phrases', PAGES, perPage), datasource: remote('azureblob') },
    ],
    [
      'nothing produces /document/body/words',
      { ...out('/document/body/words'), datasource: remote('azureblob'), configuration: csv },
    ],
  ])('%s', (cause, overrides) => expectOnly('warning', overrides, cause));

  it.each([
    ['delimitedText', 'review,stars\nfine,3\n'],
    ['jsonLines', '{"stars": 3}\n{"review": "fine"}\n'],
    ['json', '{"review": "fine"}'],
  ])('use the first records of a folder, in %s', async (parsingMode, content) => {
    const reading = (path: string) => ({ ...out(path), configuration: { parsingMode } });
    expect(await check(reading('/document/review'), { file: content })).toEqual([]);
    await expectOnly('warning', reading('/document/review_text'), 'exists is /document/review', { file: content });
  });

  it.each<[string, Overrides]>([
    ['columns that nothing resembles', { ...out('/document/body/deep/*'), datasource: remote('cosmosdb') }],
    ['custom metadata', { ...out('/document/department'), datasource: remote('azureblob') }],
    [
      'a column that resembles what is made of it',
      { ...out('/document/Page', split('/document/Page', {}, 'page')), datasource: remote('mysql') },
    ],
    ['objects in a field of text', out(`${PAGE}/shaped`, PAGES, shaper({ a: PAGE }, 'shaped', { context: PAGE }))],
    ['a numbered element', out('/document/pages/0/phrases', PAGES, perPage)],
    ['settings of another parsing mode', { configuration: { firstLineContainsHeaders: false, documentRoot: '/a' } }],
    ['a cell in a field of numbers', { fields: { n: 'Edm.Int32' }, outputs: { n: '/document/n' }, configuration: csv }],
    [
      'the path of a stored image',
      {
        ...stored({ files: [{ storageContainer: 'images', source: '/document/normalized_images/*' }] }),
        ...out('/document/normalized_images/*/imagePath'),
        configuration: { imageAction: 'generateNormalizedImages' },
      },
    ],
  ])('are not given for %s', async (_, overrides) => expect(await check(overrides)).toEqual([]));

  it('are not given for a column that the first rows leave empty', async () => {
    const content = `stars,review\n${'3,\n'.repeat(100_000)}4,fine\n`;
    expect(await check({ ...out('/document/review'), configuration: csv }, { 'a.csv': content })).toEqual([]);
  });

  it('name the indexer, where a skillset serves several', async () => {
    const project = await Project.open({ skills: [PAGES] });
    const parameters = { configuration: { dataToExtract: 'storageMetadata' } };
    project.save('indexer-2', {
      name: 'names',
      dataSourceName: 'source',
      skillsetName: 'skills',
      targetIndexName: 'items',
      parameters,
    });
    expect(lines((await load(project)).findings)).toEqual([
      expect.stringContaining('with indexer "names", nothing produces'),
    ]);
  });

  it('come for shapes that double at every skill', async () => {
    const doubling = Array.from({ length: 29 }, (_, at) =>
      shaper({ a: `/document/s${at}`, b: `/document/s${at}` }, `s${at + 1}`),
    );
    await expectOnly(
      'warning',
      out('/document/s29/c', shaper({ a: CONTENT }, 's0'), ...doubling),
      'nothing produces /document/s29/c',
    );
  });
});
