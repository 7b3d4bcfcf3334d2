// A table or a collection is one item, which has always changed until its records show otherwise.
import { randomUUID } from 'node:crypto';
import { GristmillError } from '../../definitions/errors.js';
import type { RecordSource, Source } from '../../sources/source.js';
import type { PartsReader, SourceDocument } from './reader.js';
import type { SoftDeletion } from './soft-deletion.js';

export function sourceOfRecords({ root }: RecordSource): Source {
  const cut = root.lastIndexOf('/');
  const [folder, name] = [root.slice(0, cut), root.slice(cut + 1)];
  return {
    root,
    innerRoots: [],
    async *list() {
      const items = [{ folder, name, path: root, size: 0, fingerprint: randomUUID() }];
      yield { folder, items, occupied: true, unreadable: [], skipped: [] };
    },
    read: () => Promise.reject(new GristmillError('unsupported', `${root} is not a file`)),
  };
}

export function recordReader(source: RecordSource, isRead: PartsReader['isRead'], deletion: SoftDeletion): PartsReader {
  return {
    isWholeSource: true,
    isRead,
    async read(_item, since) {
      const read = source.read(since);
      async function* batches(): AsyncIterable<SourceDocument[]> {
        for await (const records of read.batches) {
          yield records.map(({ values, deleted }) => ({ values, deleted: deleted || deletion.marks(values) }));
        }
      }
      return { batches: batches(), bytesRead: () => 0, outcome: () => read.outcome() };
    },
  };
}
