import { AzureNamedKeyCredential, TableClient, type TableEntity } from '@azure/data-tables';
import { GristmillError } from '../../../definitions/errors.js';
import { azureCredentialOf } from '../../../sources/azure/identity.js';
import type { StorageConnection } from '../../../sources/azure/storage-connection.js';
import { connectionError } from '../../../sources/connection-string.js';
import type { Address, Parcel, Places, Remarks } from '../destination.js';
import { groupBy } from '../group-by.js';
import { inParallel } from '../in-parallel.js';
import { type AzureAccess, about, causeOf, stateOfListing, statusOf } from './calls.js';
import { entityOf } from './entities.js';

const ROWS_PER_TRANSACTION = 100;
/** Of the 4 MB that one may have, with room for its headers. */
const BYTES_PER_TRANSACTION = 3_000_000;

interface Row {
  parcel: Parcel;
  entity: TableEntity;
}

export class AzureTables implements Places {
  private readonly clients = new Map<string, TableClient>();
  private readonly options: { abortSignal: AbortSignal };

  constructor(
    private readonly connection: StorageConnection,
    private readonly access: AzureAccess,
  ) {
    this.options = { abortSignal: access.signal };
  }

  stateOf(table: string): ReturnType<Places['stateOf']> {
    const options = { ...this.options, queryOptions: { select: ['RowKey'] } };
    return this.call(table, (client) => stateOfListing(client.listEntities(options).byPage({ maxPageSize: 1 })));
  }

  create(table: string): Promise<void> {
    return this.call(table, (client) => client.createTable(this.options));
  }

  drop(table: string): Promise<void> {
    return this.call(table, (client) => client.deleteTable(this.options));
  }

  write(table: string, parcels: readonly Parcel[], remarks: Remarks): Promise<void> {
    const rows = parcels.flatMap((parcel) => {
      const entity = entityOf(table, parcel, remarks);
      return entity ? [{ parcel, entity }] : [];
    });
    return this.call(table, (client) =>
      inParallel(transactionsOf(rows), async (own) => {
        try {
          if (own.length === 1) await client.upsertEntity(own[0].entity, 'Replace', this.options);
          else await client.submitTransaction(own.map(({ entity }) => ['upsert', entity, 'Replace']));
        } catch (error) {
          // One document's bad row must not hold back those of the others.
          if (statusOf(error) !== 400 && statusOf(error) !== 413) throw error;
          for (const { parcel } of own) remarks.refuse(parcel, `table "${table}" refused a row: ${causeOf(error)}`);
        }
      }),
    );
  }

  /** One by one, as a transaction fails if any of its rows is gone already. */
  remove(table: string, addresses: readonly Address[]): Promise<void> {
    return this.call(table, (client) =>
      inParallel(addresses, ({ folder, name }) =>
        client.deleteEntity(folder, name, this.options).catch((error) => {
          if (statusOf(error) !== 404) throw error;
        }),
      ),
    );
  }

  private call<Result>(table: string, work: (client: TableClient) => Promise<Result>): Promise<Result> {
    return about(`table "${table}"`, async () => {
      const client = this.clients.get(table) ?? (await this.connect(table));
      this.clients.set(table, client);
      return work(client);
    });
  }

  private async connect(table: string): Promise<TableClient> {
    const { tableEndpoint, access } = this.connection;
    if (!tableEndpoint) throw connectionError('has no TableEndpoint');
    if (!/^[A-Za-z][A-Za-z0-9]{2,62}$/.test(table)) {
      throw new GristmillError('invalid', 'in Azure, a name has 3 to 63 letters and digits, and starts with a letter');
    }
    const options = {
      allowInsecureConnection: tableEndpoint.startsWith('http:'),
      retryOptions: { maxRetries: 3, retryDelayInMs: 500 },
    };
    if (access.kind === 'identity') {
      return new TableClient(tableEndpoint, table, await azureCredentialOf(this.access), options);
    }
    if (access.kind === 'key') {
      const credential = new AzureNamedKeyCredential(access.accountName, access.accountKey);
      return new TableClient(tableEndpoint, table, credential, options);
    }
    return new TableClient(access.kind === 'sas' ? `${tableEndpoint}?${access.token}` : tableEndpoint, table, options);
  }
}

/** A transaction stays within one partition. */
function* transactionsOf(rows: readonly Row[]): Iterable<Row[]> {
  for (const partition of groupBy(rows, ({ parcel }) => parcel.folder).values()) {
    let transaction: Row[] = [];
    let load = 0;
    for (const row of partition) {
      const bytes = Buffer.byteLength(JSON.stringify(row.entity));
      if (transaction.length === ROWS_PER_TRANSACTION || (load > 0 && load + bytes > BYTES_PER_TRANSACTION)) {
        yield transaction;
        [transaction, load] = [[], 0];
      }
      transaction.push(row);
      load += bytes;
    }
    yield transaction;
  }
}
