import { z } from 'zod';
import { type IndexerConfiguration, type IndexerDefinition, PARSING_MODES } from '../indexer.js';
import { type Read, readDefinition } from './read.js';
import { errorAt, type Remark, warningAt, within } from './remarks.js';
import {
  COMMON_PROPERTIES,
  choice,
  exactText,
  flag,
  ignored,
  integer,
  list,
  optionalText,
  resourceName,
  text,
  unlessEmpty,
} from './values.js';

const mapping = z.strictObject({
  sourceFieldName: text,
  targetFieldName: optionalText,
  mappingFunction: unlessEmpty(
    z.strictObject({ name: text, parameters: z.record(z.string(), z.unknown()).optional() }),
  ),
});

const configuration = z
  .strictObject({
    parsingMode: choice(PARSING_MODES),
    dataToExtract: choice(['contentAndMetadata', 'allMetadata', 'storageMetadata']),
    encoding: optionalText,
    documentRoot: optionalText,
    firstLineContainsHeaders: flag,
    delimitedTextHeaders: exactText,
    delimitedTextDelimiter: exactText,
    markdownParsingSubmode: choice(['oneToMany', 'oneToOne']),
    markdownHeaderDepth: choice(['h1', 'h2', 'h3', 'h4', 'h5', 'h6']),
    imageAction: choice(['none', 'generateNormalizedImages', 'generateNormalizedImagePerPage']),
    normalizedImageMaxWidth: integer(50, 10_000),
    normalizedImageMaxHeight: integer(50, 10_000),
    indexedFileNameExtensions: optionalText,
    excludedFileNameExtensions: optionalText,
    failOnUnsupportedContentType: flag,
    failOnUnprocessableDocument: flag,
    indexStorageMetadataOnlyForOversizedDocuments: flag,
    allowSkillsetToReadFileData: flag,
    queryTimeout: optionalText,
    convertHighWaterMarkToRowVersion: flag,
    disableOrderByHighWaterMarkColumn: flag,
    assumeOrderByHighWaterMarkColumn: flag,
    executionEnvironment: ignored,
    pdfTextRotationAlgorithm: ignored,
  })
  .partial();

const indexer = z.strictObject({
  ...COMMON_PROPERTIES,
  name: resourceName,
  dataSourceName: text,
  skillsetName: optionalText,
  targetIndexName: text,
  disabled: flag.optional(),
  schedule: unlessEmpty(z.strictObject({ interval: text, startTime: optionalText })),
  parameters: z
    .strictObject({
      batchSize: integer(1).optional(),
      maxFailedItems: integer(-1).optional(),
      maxFailedItemsPerBatch: integer(-1).optional(),
      base64EncodeKeys: flag.optional(),
      configuration: configuration.default({}),
    })
    .default({ configuration: {} }),
  fieldMappings: list(mapping).default([]),
  outputFieldMappings: list(mapping).default([]),
  cache: z
    .strictObject({
      enableReprocessing: flag.optional(),
      storageConnectionString: ignored,
      identity: ignored,
      id: ignored,
    })
    .transform(({ enableReprocessing }) => ({ enableReprocessing }))
    .optional(),
});

export function readIndexer(given: unknown): Read<IndexerDefinition> {
  return readDefinition(indexer, given, (parsed, remarks) => {
    const { name, dataSourceName, skillsetName, targetIndexName, disabled, schedule, cache } = parsed;
    const { fieldMappings, outputFieldMappings } = parsed;
    const { executionEnvironment, pdfTextRotationAlgorithm, ...settings } = parsed.parameters.configuration;
    if (schedule)
      remarks.push(warningAt(['schedule'], 'the schedule is not applied: gristmill run runs the indexer once'));
    remarks.push(...within(['parameters', 'configuration'], [...misfitSettings(settings)]));
    const parameters = { ...parsed.parameters, configuration: settings };
    const names = { name, dataSourceName, skillsetName, targetIndexName };
    return { ...names, disabled, schedule, parameters, fieldMappings, outputFieldMappings, cache };
  });
}

function* misfitSettings(settings: IndexerConfiguration): Iterable<Remark> {
  const { parsingMode, delimitedTextDelimiter: delimiter, firstLineContainsHeaders, delimitedTextHeaders } = settings;
  if (parsingMode !== 'delimitedText') return;
  if (delimiter !== undefined && delimiter !== '\\t' && [...delimiter].length > 1) {
    yield errorAt(['delimitedTextDelimiter'], '"delimitedTextDelimiter" must be one character, such as ";" or "\\t"');
  }
  if (firstLineContainsHeaders === false && !delimitedTextHeaders) {
    yield errorAt(
      ['firstLineContainsHeaders'],
      'without a line of headers, "delimitedTextHeaders" must name the columns',
    );
  }
}
