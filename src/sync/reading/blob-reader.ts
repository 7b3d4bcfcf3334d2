// Files as Azure's blob indexer reads them.
import { extname } from 'node:path';
import type { Cracker } from '../../crack/cracker.js';
import { supportOf } from '../../crack/detect.js';
import { parseMany, parseOne } from '../../crack/parsing/parse.js';
import { digestOf } from '../../definitions/digest.js';
import { GristmillError, hasCode, messageOf } from '../../definitions/errors.js';
import { type IndexerConfiguration, isOneToMany } from '../../definitions/indexer.js';
import { equalButForCase } from '../../enrich/path.js';
import type { FileSource, SourceItem } from '../../sources/source.js';
import { readWhole } from './file-bytes.js';
import type { ItemReader, OpenedItem, PartsRead, Skip, SourceDocument } from './reader.js';
import type { SoftDeletion } from './soft-deletion.js';

/** It differs from run to run, while the document does not. */
export const SAS_TOKEN = 'metadata_storage_sas_token';

const PATH = 'metadata_storage_path';

export interface BlobSettings {
  source: FileSource;
  configuration: IndexerConfiguration;
  isRead(name: string): boolean;
  deletion: SoftDeletion;
  cracker: Cracker;
  maxFileBytes: number;
}

type Metadata = Record<string, unknown>;

export function blobReader(settings: BlobSettings): ItemReader {
  const { source, configuration, isRead, deletion } = settings;
  const isWanted = (name: string): boolean =>
    isRead(name) || deletion.isColumn(name) || name === PATH || /^AzureSearch_Skip/i.test(name);
  const skipsOr =
    <Result>(read: (item: SourceItem, metadata: Metadata) => Promise<Result> | Result) =>
    async (item: SourceItem): Promise<Result | Skip> => {
      const metadata = await source.describe(item, isWanted);
      if (isFlagged(metadata, 'AzureSearch_Skip')) return { skipReason: 'its metadata has AzureSearch_Skip' };
      return read(item, metadata);
    };
  if (isOneToMany(configuration))
    return { isRead, read: skipsOr((item, metadata) => readParts(settings, item, metadata)) };
  const open = skipsOr((item, metadata) => openSingle(settings, item, metadata));
  return { open: (_source, item) => open(item) };
}

function isFlagged(metadata: Metadata, flag: string): boolean {
  return Object.entries(metadata).some(
    ([name, value]) => equalButForCase(name, flag) && equalButForCase(String(value), 'true'),
  );
}

async function openSingle(settings: BlobSettings, item: SourceItem, metadata: Metadata): Promise<OpenedItem> {
  const { source, configuration, isRead, deletion, cracker, maxFileBytes } = settings;
  if (deletion.marks(metadata)) return { content: 'deleted', parse: async () => ({ values: metadata, deleted: true }) };
  const isOversized = item.size > maxFileBytes && !!configuration.indexStorageMetadataOnlyForOversizedDocuments;
  const parses =
    !isOversized &&
    configuration.dataToExtract !== 'storageMetadata' &&
    !isFlagged(metadata, 'AzureSearch_SkipContent');
  const sharesBytes = !isOversized && !!configuration.allowSkillsetToReadFileData;
  const bytes = parses || sharesBytes ? await readWhole(source, item, maxFileBytes) : undefined;
  const known = Object.entries(metadata).filter(([name]) => isRead(name) && name !== SAS_TOKEN);

  async function extract(): Promise<SourceDocument> {
    if (isOversized) return metadataOnly('the file is too large');
    if (!parses || !bytes) return { values: {} };
    try {
      return await parseOne(configuration, { name: item.name, bytes }, cracker);
    } catch (error) {
      const isUnsupported = hasCode(error, 'unsupported');
      if (!isUnsupported && !hasCode(error, 'corrupt', 'encrypted')) throw error;
      const setting = isUnsupported ? 'failOnUnsupportedContentType' : 'failOnUnprocessableDocument';
      const cause =
        supportOf(item.name) === 'unsupported' && isUnsupported
          ? `unsupported file type ${extname(item.name)}`
          : messageOf(error);
      if (configuration[setting] === false) return metadataOnly(cause);
      throw new GristmillError(
        isUnsupported ? 'unsupported' : 'corrupt',
        `${cause}. With ${setting} false, its metadata is indexed`,
      );
    }
  }

  return {
    // Unread bytes may still be fetched by a skill, from the path.
    content: digestOf([bytes ?? item.fingerprint, known, parses]),
    async parse() {
      const document = await extract();
      const values = { ...metadata, ...document.values };
      if (bytes && sharesBytes && isRead('file_data')) {
        const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
        values.file_data = { $type: 'file', name: item.name, data };
      }
      const characters = typeof values.content === 'string' ? values.content.length : item.size;
      return { ...document, values, characters, deleted: deletion.marks(values) };
    },
  };
}

function metadataOnly(cause: string): SourceDocument {
  return { values: {}, warnings: [`${cause}, so only its metadata is indexed`] };
}

function readParts(settings: BlobSettings, item: SourceItem, metadata: Metadata): PartsRead | Skip {
  const { source, configuration, isRead, deletion } = settings;
  if (isFlagged(metadata, 'AzureSearch_SkipContent')) return { skipReason: 'its metadata has AzureSearch_SkipContent' };
  const gone = deletion.marks(metadata);
  const shared = Object.entries(metadata).filter(([name]) => isRead(name));
  let bytesRead = 0;
  async function* pieces(): AsyncIterable<Uint8Array> {
    for await (const piece of source.stream(item)) {
      bytesRead += piece.length;
      yield piece;
    }
  }
  async function* batches(): AsyncIterable<SourceDocument[]> {
    if (gone) return;
    let ordinal = 0;
    for await (const batch of parseMany(configuration, { name: item.name, pieces: pieces(), isRead })) {
      for (const document of batch as SourceDocument[]) {
        const { values } = document;
        for (const [name, value] of shared) values[name] ??= value;
        values.AzureSearch_DocumentKey ??= `${metadata[PATH]};${ordinal + 1}`;
        document.deleted = deletion.marks(values);
        ordinal++;
      }
      yield batch;
    }
  }
  return { batches: batches(), bytesRead: () => bytesRead, outcome: () => ({ complete: true, gone }) };
}
