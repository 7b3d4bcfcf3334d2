import iconv from 'iconv-lite';
import type { IndexerDefinition } from '../definitions/indexer.js';
import { errorAt, type Remark } from '../definitions/schemas/remarks.js';
import { withParsableMappings } from './mappings.js';

/** What can be said of an indexer by itself. */
export function checkIndexer(indexer: IndexerDefinition): Remark[] {
  const remarks: Remark[] = [];
  withParsableMappings(indexer, remarks);
  const { encoding } = indexer.parameters.configuration;
  if (encoding !== undefined && !iconv.encodingExists(encoding)) {
    const message = `there is no encoding "${encoding}": name one such as utf-8 or windows-1252`;
    remarks.push(errorAt(['parameters', 'configuration', 'encoding'], message));
  }
  return remarks;
}
