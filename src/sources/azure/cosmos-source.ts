import type { CosmosClient, CosmosClientOptions } from '@azure/cosmos';
import type { DataSourceDefinition } from '../../definitions/data-source.js';
import { digestOf } from '../../definitions/digest.js';
import { GristmillError } from '../../definitions/errors.js';
import type { IndexerConfiguration } from '../../definitions/indexer.js';
import { ConnectionString, connectionError, connectionStringOf, httpUrl } from '../connection-string.js';
import { optionalPackage } from '../optional-package.js';
import { LATE_COMMIT_MS, patienceOf, queryTimeoutOf, readMark, writeMark } from '../records.js';
import type { RecordSource, SourceRecord, SourceSettings } from '../source.js';
import { azureCredentialOf, type IdentitySettings } from './identity.js';

const DEFAULT_QUERY = 'SELECT * FROM c WHERE c._ts >= @HighWaterMark';
const NEWEST_QUERY = 'SELECT TOP 1 VALUE c._ts FROM c ORDER BY c._ts DESC';
const PAGE_SIZE = 1000;

/** A container of the API for NoSQL. */
export async function openCosmos(
  definition: DataSourceDefinition,
  configuration: IndexerConfiguration,
  settings: SourceSettings,
): Promise<RecordSource> {
  const { container, dataChangeDetectionPolicy: policy, identity } = definition;
  if (policy && !('highWaterMarkColumnName' in policy && policy.highWaterMarkColumnName === '_ts'))
    throw new GristmillError('invalid', 'Cosmos DB has one change detection policy: a high-water mark on _ts');
  const query = container.query?.trim() || DEFAULT_QUERY;
  const takesMark = query.includes('@HighWaterMark');
  const within = patienceOf(queryTimeoutOf(configuration), settings.signal);
  const { client, database, url } = await connect(connectionStringOf(definition), { ...settings, identity });
  const collection = client.database(database).container(container.name);
  const root = `${url}/dbs/${encodeURIComponent(database)}/colls/${encodeURIComponent(container.name)}`;
  const options = { abortSignal: settings.signal };
  const { resource } = await within(collection.read(options)).catch((error) => {
    client.dispose();
    throw Object(error.cause).code === 404 ? new GristmillError('notFound', `${root} does not exist`) : error;
  });
  // A container that is made anew gets another resource id.
  const subject = digestOf([root, resource?._rid, query]);

  return {
    root,
    read(since) {
      const isTracked = policy !== undefined && takesMark;
      const from = isTracked ? readMark<number>(subject, since) : undefined;
      let mark: string | undefined;
      async function* batches(): AsyncIterable<SourceRecord[]> {
        if (isTracked) {
          // Pages are no snapshot, so the mark is taken before the first.
          const [newest = 0] = (await within(collection.items.query(NEWEST_QUERY, options).fetchAll())).resources;
          mark = writeMark(subject, Math.max(0, newest - LATE_COMMIT_MS / 1000));
        }
        const parameters = takesMark ? [{ name: '@HighWaterMark', value: from ?? 0 }] : [];
        const pages = collection.items.query({ query, parameters }, { ...options, maxItemCount: PAGE_SIZE });
        while (pages.hasMoreResults()) yield ((await within(pages.fetchNext())).resources ?? []).map(recordOf);
      }
      return { batches: batches(), outcome: () => ({ complete: from === undefined, mark }) };
    },
    close: async () => client.dispose(),
  };
}

function recordOf(result: unknown): SourceRecord {
  if (typeof result !== 'object' || result === null || Array.isArray(result))
    throw new GristmillError('invalid', 'container.query must select objects, not single values');
  const values = result as Record<string, unknown>;
  if (typeof values._rid === 'string') {
    // As base64Encode gives it: the digit counts the padding.
    const encoded = Buffer.from(values._rid).toString('base64url');
    values.rid ??= encoded + ((4 - (encoded.length % 4)) % 4);
  }
  return { values };
}

async function connect(
  text: string,
  settings: IdentitySettings,
): Promise<{ client: CosmosClient; database: string; url: string }> {
  const pairs = new ConnectionString(text);
  const api = pairs.get('ApiKind') ?? 'Sql';
  if (api.toLowerCase() !== 'sql') throw connectionError('has an ApiKind other than Sql, which is not supported');
  const database = pairs.require('Database');
  const account = pairs.get('ResourceId')?.match(/\/databaseAccounts\/([\w-]+)/i)?.[1];
  const address = account
    ? (pairs.get('AccountEndpoint') ?? `https://${account}.documents.azure.com`)
    : pairs.require('AccountEndpoint');
  const url = httpUrl(address, 'AccountEndpoint').origin;
  const key = account ? pairs.get('AccountKey') : pairs.require('AccountKey');
  pairs.refuseOthers(['IdentityAuthType']);
  const { CosmosClient } = await optionalPackage('@azure/cosmos', 'Cosmos DB', import('@azure/cosmos'));
  const access: Partial<CosmosClientOptions> = key ? { key } : { aadCredentials: await azureCredentialOf(settings) };
  const client = new CosmosClient({ ...access, endpoint: url, connectionPolicy: { enableEndpointDiscovery: false } });
  return { client, database, url };
}
