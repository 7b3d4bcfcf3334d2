import { chooseEncoding } from '../crack/decode.js';
import type { IndexerDefinition } from '../definitions/indexer.js';
import type { Remark } from '../definitions/schemas/remarks.js';
import { queryTimeoutOf } from '../sources/records.js';
import { attempt } from './attempt.js';
import { withParsableMappings } from './mappings.js';

/** What can be said of an indexer by itself. */
export function checkIndexer(indexer: IndexerDefinition): Remark[] {
  const remarks: Remark[] = [];
  withParsableMappings(indexer, remarks);
  const { configuration } = indexer.parameters;
  const place = ['parameters', 'configuration'];
  return [
    ...remarks,
    ...attempt([...place, 'encoding'], () => chooseEncoding(Buffer.alloc(0), configuration.encoding ?? 'utf-8')),
    ...attempt([...place, 'queryTimeout'], () => queryTimeoutOf(configuration)),
  ];
}
