import type { DataSourceDefinition } from '../../definitions/data-source.js';
import { digestOf } from '../../definitions/digest.js';
import { GristmillError } from '../../definitions/errors.js';
import type { IndexerConfiguration } from '../../definitions/indexer.js';
import { connectionStringOf } from '../connection-string.js';
import { type Patience, patienceOf, queryTimeoutOf, readMark, writeMark } from '../records.js';
import type { RecordRead, RecordSource, SourceRecord, SourceSettings } from '../source.js';
import { changeTracking } from './change-tracking.js';
import { allRows, type Connect, type Row, sizeOf } from './database.js';
import { highWaterMark } from './high-water-mark.js';
import { findColumn, splitName } from './names.js';
import { type OpenTable, type Selection, selectRows, type Tracker } from './selection.js';

const BATCH_ROWS = 1000;
const BATCH_BYTES = 4 * 1024 * 1024;

export async function openTable(
  connect: Connect,
  definition: DataSourceDefinition,
  configuration: IndexerConfiguration,
  { baseFolder, azureCredential, signal }: SourceSettings,
): Promise<RecordSource> {
  const { type, container, identity, dataChangeDetectionPolicy: policy, dataDeletionDetectionPolicy } = definition;
  if (container.query?.trim())
    throw new GristmillError('invalid', 'container.query does not apply to a table: name a view that has the query');
  if (policy?.kind === 'SqlIntegratedChangeTrackingPolicy' && type !== 'azuresql')
    throw new GristmillError('invalid', `${policy.kind} needs Azure SQL: use a high-water mark`);
  const names = splitName(container.name);
  const timeoutMs = queryTimeoutOf(configuration);
  const within = patienceOf(timeoutMs, signal);
  const database = await connect(connectionStringOf(definition), { baseFolder, azureCredential, identity, timeoutMs });
  try {
    const found = await within(database.findTable(names));
    if (!found) throw new GristmillError('notFound', `${database.address} has no table or view "${container.name}"`);
    const keys = found.columns.filter(({ isKey }) => isKey).map(({ name }) => `t.${database.quote(name)}`);
    const table: OpenTable = {
      ...found,
      database,
      order: keys.length > 0 && !configuration.disableOrderByHighWaterMarkColumn ? ` ORDER BY ${keys.join(', ')}` : '',
      firstRow: async (sql, parameter) => (await within(allRows(database.rows(sql, parameter))))[0],
    };
    if (dataDeletionDetectionPolicy?.kind === 'SoftDeleteColumnDeletionDetectionPolicy')
      findColumn(table, dataDeletionDetectionPolicy.softDeleteColumnName, 'softDeleteColumnName');
    const root = `${database.address}/${encodeURIComponent(names.join('.'))}`;
    // A new column changes every row, and no mark.
    const subject = digestOf([root, policy, table.columns.map(({ name, type }) => [name, type])]);
    const sourceOf = <Position>(track: Tracker<Position>): RecordSource => ({
      root,
      read: (since) => readTable(table, () => track(readMark(subject, since)), subject, within),
      close: () => database.close(),
    });
    if (!policy) return sourceOf(async () => ({ sql: selectRows(table), complete: true }));
    if (policy.kind === 'SqlIntegratedChangeTrackingPolicy') return sourceOf(changeTracking(table));
    return sourceOf(highWaterMark(table, findColumn(table, policy.highWaterMarkColumnName, 'highWaterMarkColumnName')));
  } catch (error) {
    await database.close();
    throw error;
  }
}

function readTable(
  table: OpenTable,
  select: () => Promise<Selection<unknown>>,
  subject: string,
  within: Patience,
): RecordRead {
  let outcome: ReturnType<RecordRead['outcome']> = { complete: false, mark: undefined };
  async function* batches(): AsyncIterable<SourceRecord[]> {
    const { sql, parameter, complete, position } = await select();
    // A read that is abandoned ends when the connection closes.
    const rows = table.database.rows(sql, parameter)[Symbol.asyncIterator]();
    for (let batch = await within(takeBatch(rows)); batch.length > 0; batch = await within(takeBatch(rows)))
      yield batch.map((row) => recordOf(table, row));
    outcome = { complete, mark: position === undefined ? undefined : writeMark(subject, position) };
  }
  return { batches: batches(), outcome: () => outcome };
}

async function takeBatch(rows: AsyncIterator<Row>): Promise<Row[]> {
  const batch: Row[] = [];
  for (let bytes = 0; batch.length < BATCH_ROWS && bytes < BATCH_BYTES; ) {
    const { done, value: row } = await rows.next();
    if (done) break;
    batch.push(row);
    bytes += sizeOf(row);
  }
  return batch;
}

function recordOf({ columns }: OpenTable, row: Row): SourceRecord {
  const deleted = row[columns.length] === 1;
  const values: Record<string, unknown> = {};
  for (const [at, { name, isKey, toJson }] of columns.entries()) {
    if (isKey || !deleted) values[name] = row[at] === null ? null : toJson(row[at]);
  }
  return { values, deleted };
}
