import type { Cracker } from '../../crack/cracker.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import type { FileSource, RecordSource, Source } from '../../sources/source.js';
import { nodesReadBy } from '../mapping/nodes-read.js';
import { blobReader } from '../reading/blob-reader.js';
import type { ItemReader } from '../reading/reader.js';
import { recordReader, sourceOfRecords } from '../reading/record-reader.js';
import { softDeletionOf } from '../reading/soft-deletion.js';
import { structuredReader } from '../reading/structured-reader.js';

/** An indexer's items, and how they become documents. */
export function feedOf(
  source: FileSource | RecordSource,
  definition: PipelineDefinition,
  cracker: Cracker,
  maxFileBytes: number,
  isRead: (name: string) => boolean = nodesReadBy(definition),
): { source: Source; reader: ItemReader } {
  const { indexer, dataSource } = definition;
  const { configuration } = indexer.parameters;
  const deletion = softDeletionOf(dataSource.dataDeletionDetectionPolicy);
  if (!('list' in source)) return { source: sourceOfRecords(source), reader: recordReader(source, isRead, deletion) };
  if (configuration.parsingMode === 'structured') return { source, reader: structuredReader(cracker, maxFileBytes) };
  return { source, reader: blobReader({ source, configuration, isRead, deletion, cracker, maxFileBytes }) };
}
