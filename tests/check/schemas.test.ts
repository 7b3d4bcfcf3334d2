import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readDataSource } from '../../src/definitions/schemas/data-source.js';
import { readIndex } from '../../src/definitions/schemas/index-definition.js';
import { readIndexer } from '../../src/definitions/schemas/indexer.js';
import { formatPlace } from '../../src/definitions/schemas/remarks.js';
import { readSkillset } from '../../src/definitions/schemas/skillset.js';
import { Project } from '../support/definitions.js';
import { load, shaper, split } from './support.js';

const said = ({ remarks }) =>
  remarks.map(({ severity, place, message }) => `${severity} ${formatPlace(place)}: ${message}`);
const KEY = { name: 'id', type: 'Edm.String', key: true };
const index = (fields: object[], rest: object = {}) => readIndex({ name: 'i', fields: [KEY, ...fields], ...rest });
const source = (rest: object) => readDataSource({ name: 's', type: 'azureblob', container: { name: 'c' }, ...rest });
const NAMES = { name: 'n', dataSourceName: 's', targetIndexName: 'i' };
const policy = (kind: string, rest: object = {}) => ({ '@odata.type': `#Microsoft.Azure.Search.${kind}`, ...rest });

describe('exports and typed values', () => {
  it('become a data source', () => {
    const deletion = { softDeleteColumnName: 'gone', softDeleteMarkerValue: true };
    const read = source({
      '@odata.etag': '"0x1"',
      type: 'DocumentDB',
      subtype: null,
      credentials: { connectionString: null },
      dataChangeDetectionPolicy: null,
      dataDeletionDetectionPolicy: policy('SoftDeleteColumnDeletionDetectionPolicy', deletion),
    });
    expect(read).toStrictEqual({
      remarks: [],
      value: {
        name: 's',
        type: 'cosmosdb',
        credentials: {},
        container: { name: 'c' },
        dataDeletionDetectionPolicy: {
          kind: 'SoftDeleteColumnDeletionDetectionPolicy',
          ...deletion,
          softDeleteMarkerValue: 'true',
        },
      },
    });
  });

  it('become an indexer', () => {
    const configuration = {
      parsingMode: 'DelimitedText',
      firstLineContainsHeaders: 'True',
      executionEnvironment: 'private',
    };
    const read = readIndexer({
      ...NAMES,
      skillsetName: '',
      schedule: {},
      parameters: { maxFailedItems: '-1', configuration },
    });
    expect(read.remarks).toEqual([]);
    expect(read.value).toStrictEqual({
      ...NAMES,
      parameters: {
        maxFailedItems: -1,
        configuration: { parsingMode: 'delimitedText', firstLineContainsHeaders: true },
      },
      fieldMappings: [],
      outputFieldMappings: [],
    });
  });

  it('become a skillset', () => {
    const input = { name: 'text', source: '/document/content' };
    const given = {
      '@odata.type': 't',
      name: null,
      unit: null,
      deep: { a: null },
      outputs: [{ name: 'o', targetName: null }],
    };
    const read = readSkillset({
      name: 'k',
      skills: [{ ...given, inputs: [{ ...input, name: ' text ', sourceContext: null, inputs: [] }] }],
    });
    expect(read.value).toStrictEqual({
      name: 'k',
      skills: [{ '@odata.type': 't', name: '#1', deep: {}, inputs: [input], outputs: [{ name: 'o' }] }],
    });
  });
});

describe('an index', () => {
  it('has the attributes that it leaves out, where they are legal', () => {
    const { fields } = index([
      { name: 'n', type: 'Edm.Int32', facetable: false },
      { name: 'tags', type: 'Collection(Edm.String)' },
      { name: 'at', type: 'Edm.GeographyPoint' },
      { name: 'v', type: 'Collection(Edm.Single)', dimensions: 3, searchable: true },
      { name: 'rooms', type: 'Collection(Edm.ComplexType)', fields: [{ name: 'size', type: 'Edm.Double' }] },
    ]).value!;
    const attributes = (field) =>
      Object.keys(field)
        .filter((name) => field[name] === true)
        .join(' ');
    expect([...fields, ...fields[5].fields!].map(attributes)).toEqual([
      'key searchable filterable sortable facetable retrievable',
      'filterable sortable retrievable',
      'searchable filterable facetable retrievable',
      'filterable sortable retrievable',
      '',
      'retrievable',
      'filterable facetable retrievable',
    ]);
  });

  it('gets one warning for the settings that search does not apply', () => {
    const vectorSearch = { algorithms: [{ name: 'a', hnswParameters: { m: 4, metric: 'euclidean' } }] };
    const read = index([{ name: 'a', type: 'Edm.String', analyzer: 'fr.lucene' }], {
      suggesters: [{ name: 's' }],
      vectorSearch,
    });
    expect(said(read)).toEqual([
      'warning fields[1]: gristmill search does not apply these settings: analyzers, suggesters, a metric other than cosine',
    ]);
    expect(read.value!.fields[1]).not.toHaveProperty('analyzer');
    expect(said(index([{ name: 'a', type: 'Edm.String', analyzer: 'standard.lucene' }], { suggesters: [] }))).toEqual(
      [],
    );
  });
});

it.each([
  [readIndex({ name: 'i', fields: [] }), 'fields: the index has no key'],
  [readIndex({ name: 'i', fields: [{ ...KEY, type: 'Edm.Int32' }] }), 'fields[0].key: field "id" cannot be the key'],
  [readIndex([]), ': the definition must be an object'],
  [index([{ ...KEY, name: 'other' }]), 'fields[1].key: an index has one key'],
  [index([{ name: 'ID', type: 'Edm.String' }]), 'another field is also named "ID"'],
  [index([{ name: 'a b', type: 'Edm.String' }]), 'fields[1].name: "name" must be up to 128 letters'],
  [index([{ name: 'a', type: 'Edm.Strng' }]), 'Did you mean "Edm.String"?'],
  [index([{ name: 'a' }]), '"type" is missing'],
  [index([{ name: 'a', type: 'Edm.Int32', searchable: true }]), 'cannot be searchable'],
  [index([{ name: 'a', type: 'Collection(Edm.Single)' }]), 'needs "dimensions"'],
  [index([{ name: 'a', type: 'Edm.ComplexType' }]), 'needs "fields"'],
  [index([{ name: 'a', type: 'Edm.String', permissionFilter: 'userIds' }]), '"permissionFilter" is not supported'],
  [index([], { weights: { idd: 2 } }), 'no searchable field "idd". Did you mean "id"?'],
  [index([], { name: 'Items' }), 'lower-case'],
  [source({ type: 'sharepoint' }), '"type" cannot be "sharepoint"'],
  [source({ dataChangeDetectionPolicy: policy('SqlIntegratedChangeTrackingPolicy') }), 'azuresql, not azureblob'],
  [
    source({ type: 'mysql', dataDeletionDetectionPolicy: policy('NativeBlobSoftDeleteDeletionDetectionPolicy') }),
    'is for files',
  ],
  [
    source({ type: 'mysql', dataChangeDetectionPolicy: policy('HighWaterMarkChangeDetectionPolicy') }),
    '"highWaterMarkColumnName" is missing',
  ],
  [readIndexer({ ...NAMES, name: '../up' }), '"name" must be'],
  [readIndexer({ ...NAMES, disabled: 'maybe' }), '"disabled" must be true or false'],
  [readIndexer({ ...NAMES, parameters: { batchSize: 0 } }), '"batchSize" must be at least 1'],
  [readIndexer({ ...NAMES, parameters: { parsingMode: 'json' } }), 'no property "parsingMode"'],
  [
    readSkillset({ name: 'k', skills: [{ '@odata.type': 't', inputs: [{ name: 'a' }], outputs: [] }] }),
    'needs either "source"',
  ],
])('refuses a faulty definition (%#)', (read, cause) => {
  expect(said(read)).toEqual([expect.stringMatching(/^error/)]);
  expect(said(read)[0]).toContain(cause);
});

it('reports on any value in any place, and throws for none', async () => {
  const mappings = [{ name: 'text', source: '/document/pages/*' }];
  const project = await Project.open({
    fields: { text: 'Edm.String', parent: 'Edm.String' },
    skills: [split('/document/content'), shaper({ a: '/document/pages/*' })],
    outputs: { text: '/document/shaped' },
    skillset: {
      indexProjections: {
        selectors: [
          { targetIndexName: 'items', sourceContext: '/document/pages/*', parentKeyFieldName: 'parent', mappings },
        ],
      },
      knowledgeStore: { projections: [{ tables: [{ tableName: 'rows', source: '/document/shaped' }] }] },
    },
    indexer: {
      fieldMappings: [{ sourceFieldName: 'content', targetFieldName: 'text', mappingFunction: { name: 'urlEncode' } }],
    },
  });
  const slotsOf = (owner) =>
    Object.keys(owner).flatMap((name) => [
      [owner, name],
      ...(typeof owner[name] === 'object' ? slotsOf(owner[name]) : []),
    ]);
  const odd = fc.constantFrom<unknown>(
    null,
    '',
    ' ',
    '/',
    '=',
    '/document',
    '/document/*',
    '*',
    '__proto__',
    'constructor',
    '{{unset}}',
    -1,
    true,
    [],
    {},
    [null],
    [[]],
  );
  const kinds = fc.constantFrom('datasource', 'skillset', 'skillset', 'index', 'indexer');
  const property = fc.asyncProperty(kinds, fc.nat(), odd, async (kind, slot, value) => {
    const path = join(project.definitions, `${kind}.json`);
    const original = readFileSync(path, 'utf8');
    const definition = JSON.parse(original);
    const slots = slotsOf(definition);
    const [owner, name] = slots[slot % slots.length];
    owner[name] = value;
    project.save(kind, definition);
    const { findings, pipelines } = await load(project).finally(() => writeFileSync(path, original));
    expect(pipelines.length).toBe(findings.some(({ severity }) => severity === 'error') ? 0 : 1);
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});
