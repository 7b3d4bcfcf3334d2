// The children of `/document` that a source gives, by its type and parsing mode.
import { IMAGE_SHAPE } from '../crack/parsing/image-shape.js';
import { holdsFiles } from '../definitions/data-source.js';
import { type IndexerConfiguration, isOneToMany } from '../definitions/indexer.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import type { Shape } from '../definitions/shape.js';
import { OutlineNode, type Traits } from './outline.js';

/** What the caller could learn of a source without contacting anything. */
export interface SourceKnowledge {
  /** A folder, whose files have no metadata of their own. */
  isLocal: boolean;
  /** The columns or properties of its first records, and whether those may be taken for all. */
  sample?: { names: string[]; isWhole: boolean };
}

export interface SourceOutline {
  root: OutlineNode;
  /** What a child of the root may be besides those known. */
  others?: 'metadata' | 'columns' | 'properties';
}

type Members = Record<string, Shape>;

const texts = (prefix: string, names: string): Members =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${prefix}${name}`, 'string']));

const STORAGE: Members = {
  ...texts('metadata_storage_', 'name path content_type content_md5 sas_token file_extension'),
  metadata_storage_size: 'number',
  metadata_storage_last_modified: 'any',
};

const FORMAT: Members = {
  ...texts(
    'metadata_',
    `content_type content_encoding language author title subject keywords description identifier publisher
     message_from message_from_email message_to message_to_email message_cc message_cc_email message_bcc message_bcc_email`,
  ),
  metadata_creation_date: 'any',
  metadata_last_modified: 'any',
  metadata_page_count: 'number',
  metadata_word_count: 'number',
  metadata_character_count: 'number',
  metadata_slide_count: 'number',
};

const STRUCTURED: Members = {
  ...texts('', 'key content title language'),
  ...texts('metadata_storage_', 'name path folder file_extension'),
  language_runs: [{ offset: 'number', language: 'string' }],
  page_starts: [{ offset: 'number', number: 'number' }],
  headings: [{ offset: 'number', level: 'number', text: 'string' }],
  normalized_images: [
    { data: 'any', width: 'number', height: 'number', contentOffset: 'number', pageNumber: 'number' },
  ],
};

const MARKDOWN: Record<'oneToMany' | 'oneToOne', Members> = {
  oneToMany: { content: 'string', sections: texts('', 'h1 h2 h3 h4 h5 h6'), ordinal_position: 'number' },
  oneToOne: {
    document_content: 'string',
    sections: [{ ...texts('', 'header_level header_name content'), ordinal_position: 'number', sections: ['object'] }],
  },
};

/** Why a source lacks a node that other settings would give. */
export const SETTINGS_NEEDED: ReadonlyMap<string, string> = new Map([
  ['normalized_images', 'the indexer gives it with an imageAction, when parsingMode is default'],
  ['file_data', 'the indexer gives it with allowSkillsetToReadFileData, when a file is one document'],
]);

function readsContent({ dataToExtract = 'contentAndMetadata' }: IndexerConfiguration): boolean {
  return dataToExtract === 'contentAndMetadata';
}

/** Whether the files themselves name the children of `/document`. */
export function parsesRecords(configuration: IndexerConfiguration): boolean {
  return readsContent(configuration) && /^(json|delimitedText)/.test(configuration.parsingMode ?? '');
}

export function outlineOfSource(
  { dataSource, indexer }: PipelineDefinition,
  knowledge: SourceKnowledge,
): SourceOutline {
  const root = new OutlineNode('object');
  if (!holdsFiles(dataSource)) return { root, others: 'properties' };
  const add = (members: Members, traits?: Traits): void => {
    for (const [name, shape] of Object.entries(members)) root.add(name, shape, { isLeaf: true, ...traits });
  };
  const { configuration } = indexer.parameters;
  const { parsingMode = 'default', imageAction = 'none', markdownParsingSubmode = 'oneToMany' } = configuration;
  if (configuration.dataToExtract !== 'storageMetadata') add(FORMAT, { isOccasional: true });
  if (parsingMode === 'structured') {
    add(STRUCTURED);
    return { root };
  }
  add(STORAGE);
  if (isOneToMany(configuration)) add({ AzureSearch_DocumentKey: 'string' });
  else if (configuration.allowSkillsetToReadFileData) add({ file_data: texts('', '$type name data') });
  const metadata = knowledge.isLocal ? undefined : 'metadata';
  if (parsesRecords(configuration)) {
    const others = parsingMode === 'delimitedText' ? 'columns' : 'properties';
    const { names = [], isWhole = false } = knowledge.sample ?? {};
    for (const name of names) root.add(name, 'any', { isLeaf: others === 'columns', isOccasional: true });
    return { root, others: isWhole ? metadata : others };
  }
  if (readsContent(configuration)) {
    add(parsingMode === 'markdown' ? MARKDOWN[markdownParsingSubmode] : { content: 'string' });
    if (parsingMode === 'default' && imageAction !== 'none') add({ normalized_images: [IMAGE_SHAPE] });
  }
  return { root, others: metadata };
}
