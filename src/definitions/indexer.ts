/** `structured` is Gristmill's own: text with its title, pages, headings and languages, as `ingest` reads it. */
export const PARSING_MODES = [
  'default',
  'text',
  'json',
  'jsonArray',
  'jsonLines',
  'delimitedText',
  'markdown',
  'structured',
] as const;
export type ParsingMode = (typeof PARSING_MODES)[number];

export interface ImageSettings {
  imageAction?: 'none' | 'generateNormalizedImages' | 'generateNormalizedImagePerPage';
  normalizedImageMaxWidth?: number;
  normalizedImageMaxHeight?: number;
}

/** How a file becomes documents. What is absent has Azure's default. */
export interface ParsingSettings extends ImageSettings {
  parsingMode?: ParsingMode;
  dataToExtract?: 'contentAndMetadata' | 'allMetadata' | 'storageMetadata';
  /** Of text files. Default: detected. */
  encoding?: string;
  documentRoot?: string;
  firstLineContainsHeaders?: boolean;
  delimitedTextHeaders?: string;
  delimitedTextDelimiter?: string;
  markdownParsingSubmode?: 'oneToMany' | 'oneToOne';
  markdownHeaderDepth?: 'h1' | 'h2' | 'h3' | 'h4' | 'h5' | 'h6';
}

export interface IndexerConfiguration extends ParsingSettings {
  indexedFileNameExtensions?: string;
  excludedFileNameExtensions?: string;
  failOnUnsupportedContentType?: boolean;
  failOnUnprocessableDocument?: boolean;
  indexStorageMetadataOnlyForOversizedDocuments?: boolean;
  allowSkillsetToReadFileData?: boolean;
  /** `hh:mm:ss` */
  queryTimeout?: string;
  convertHighWaterMarkToRowVersion?: boolean;
  disableOrderByHighWaterMarkColumn?: boolean;
  assumeOrderByHighWaterMarkColumn?: boolean;
}

export interface MappingFunction {
  name: string;
  parameters?: Record<string, unknown>;
}

export interface FieldMapping {
  sourceFieldName: string;
  /** Default: the source's name. */
  targetFieldName?: string;
  mappingFunction?: MappingFunction;
}

export interface IndexerDefinition {
  name: string;
  dataSourceName: string;
  skillsetName?: string;
  targetIndexName: string;
  disabled?: boolean;
  schedule?: { interval: string; startTime?: string };
  parameters: {
    batchSize?: number;
    maxFailedItems?: number;
    maxFailedItemsPerBatch?: number;
    base64EncodeKeys?: boolean;
    configuration: IndexerConfiguration;
  };
  fieldMappings: FieldMapping[];
  outputFieldMappings: FieldMapping[];
  cache?: { enableReprocessing?: boolean };
}

export function isOneToMany({ parsingMode, markdownParsingSubmode, dataToExtract }: ParsingSettings): boolean {
  if (dataToExtract === 'storageMetadata' || dataToExtract === 'allMetadata') return false;
  if (parsingMode === 'markdown') return markdownParsingSubmode !== 'oneToOne';
  return parsingMode === 'jsonArray' || parsingMode === 'jsonLines' || parsingMode === 'delimitedText';
}

/** The field that an output field mapping fills. */
export function outputTargetOf({ sourceFieldName, targetFieldName }: FieldMapping): string {
  return targetFieldName ?? (sourceFieldName.split('/').at(-1) as string);
}
