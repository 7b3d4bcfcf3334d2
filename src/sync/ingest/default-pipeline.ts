import type { FieldDefinition, FieldType } from '../../definitions/index-definition.js';
import type { ModelRecord } from '../../definitions/model.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import type { InputDefinition, SkillDefinition } from '../../definitions/skillset.js';

const CHUNK = '/document/chunks/*';
const IMAGE = '/document/normalized_images/*';

type Attributes = Partial<FieldDefinition>;
const SEARCHED: Attributes = { searchable: true };
const FILTERED: Attributes = { filterable: true };

/** Each field of the index, and the node that fills it. */
const FIELDS: [name: string, type: FieldType, attributes: Attributes, source: string][] = [
  ['id', 'Edm.String', { key: true, ...FILTERED }, `${CHUNK}/key`],
  ['text', 'Edm.String', SEARCHED, `${CHUNK}/text`],
  ['title', 'Edm.String', { ...SEARCHED, ...FILTERED }, '/document/title'],
  ['headings', 'Collection(Edm.String)', { ...SEARCHED, ...FILTERED }, `${CHUNK}/headings`],
  ['page', 'Edm.Int32', FILTERED, `${CHUNK}/page`],
  ['language', 'Edm.String', FILTERED, `${CHUNK}/language`],
  ['source', 'Edm.String', FILTERED, '/document/metadata_storage_path'],
  ['name', 'Edm.String', { ...SEARCHED, ...FILTERED }, '/document/metadata_storage_name'],
  ['extension', 'Edm.String', FILTERED, '/document/metadata_storage_file_extension'],
  ['author', 'Edm.String', FILTERED, '/document/metadata_author'],
  ['created', 'Edm.DateTimeOffset', FILTERED, '/document/metadata_creation_date'],
];

/** These repeat on every chunk below them, so they only tip the balance. */
const WEIGHTS = { title: 0.3, headings: 0.3, name: 0.2 };

function inputs(sources: Record<string, string>): InputDefinition[] {
  return Object.entries(sources).map(([name, source]) => ({ name, source }));
}

/** What `ingest` runs: OCR, chunking and, given a model, embedding, with one index entry per chunk. */
export function defaultPipeline(
  indexName: string,
  model: Pick<ModelRecord, 'reference' | 'dimensions'> | undefined,
  folder: string = '.',
): PipelineDefinition {
  const skills: SkillDefinition[] = [
    {
      '@odata.type': '#Gristmill.OcrSkill',
      name: 'ocr',
      context: IMAGE,
      inputs: inputs({ image: `${IMAGE}/data`, language: '/document/language' }),
      outputs: [{ name: 'text' }, { name: 'language' }],
    },
    {
      '@odata.type': '#Gristmill.ChunkSkill',
      name: 'chunk',
      model: model?.reference,
      inputs: [
        ...inputs({
          key: '/document/key',
          text: '/document/content',
          pages: '/document/page_starts',
          headings: '/document/headings',
          languageRuns: '/document/language_runs',
        }),
        {
          name: 'inserts',
          sourceContext: IMAGE,
          inputs: inputs({
            text: `${IMAGE}/text`,
            language: `${IMAGE}/language`,
            offset: `${IMAGE}/contentOffset`,
            page: `${IMAGE}/pageNumber`,
          }),
        },
      ],
      outputs: [{ name: 'chunks' }],
    },
  ];
  const fields = FIELDS.map(
    ([name, type, attributes]): FieldDefinition => ({ name, type, retrievable: true, ...attributes }),
  );
  fields.push({ name: 'parent_id', type: 'Edm.String', retrievable: true, ...FILTERED });
  const mappings = FIELDS.map(([name, , , source]): InputDefinition => ({ name, source }));
  if (model) {
    skills.push({
      '@odata.type': '#Gristmill.EmbedSkill',
      name: 'embed',
      model: model.reference,
      context: CHUNK,
      inputs: inputs({ text: `${CHUNK}/text` }),
      outputs: [{ name: 'embedding' }],
    });
    fields.push({ name: 'vector', type: 'Collection(Edm.Single)', dimensions: model.dimensions });
    mappings.push({ name: 'vector', source: `${CHUNK}/embedding` });
  }
  const name = indexName;
  const selector = { targetIndexName: name, sourceContext: CHUNK, parentKeyFieldName: 'parent_id', mappings };
  return {
    dataSource: {
      name,
      type: 'folder',
      credentials: {},
      container: { name: folder },
      dataDeletionDetectionPolicy: { kind: 'NativeBlobSoftDeleteDeletionDetectionPolicy' },
    },
    skillset: {
      name,
      skills,
      indexProjections: { selectors: [selector], parameters: { projectionMode: 'skipIndexingParentDocuments' } },
    },
    indexes: [{ name, fields, languageField: 'language', weights: WEIGHTS }],
    indexer: {
      name,
      dataSourceName: name,
      skillsetName: name,
      targetIndexName: name,
      parameters: { maxFailedItems: -1, configuration: { parsingMode: 'structured' } },
      fieldMappings: [{ sourceFieldName: 'key', targetFieldName: 'id' }],
      outputFieldMappings: [],
    },
  };
}
