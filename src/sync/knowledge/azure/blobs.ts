import type { BlobServiceClient, ContainerClient } from '@azure/storage-blob';
import { openBlobService, type StorageConnection } from '../../../sources/azure/storage-connection.js';
import { type Address, blobOf, type Parcel, type Places } from '../destination.js';
import { inParallel } from '../in-parallel.js';
import { type AzureAccess, about, stateOfListing } from './calls.js';

export class AzureBlobs implements Places {
  private service?: Promise<BlobServiceClient>;
  private readonly options: { abortSignal: AbortSignal };

  constructor(
    private readonly connection: StorageConnection,
    private readonly access: AzureAccess,
  ) {
    this.options = { abortSignal: access.signal };
  }

  /** By a listing, which a signature for one container allows. */
  stateOf(container: string): ReturnType<Places['stateOf']> {
    const { options } = this;
    async function* pages(client: ContainerClient): AsyncIterable<unknown[]> {
      for await (const page of client.listBlobsFlat(options).byPage({ maxPageSize: 1 })) yield page.segment.blobItems;
    }
    return this.call(container, (client) => stateOfListing(pages(client)));
  }

  async create(container: string): Promise<void> {
    await this.call(container, (client) => client.createIfNotExists(this.options));
  }

  async drop(container: string): Promise<void> {
    await this.call(container, (client) => client.deleteIfExists(this.options));
  }

  write(container: string, parcels: readonly Parcel[]): Promise<void> {
    return this.call(container, (client) =>
      inParallel(parcels, (parcel) => {
        const { bytes, type } = blobOf(parcel);
        const options = { ...this.options, blobHTTPHeaders: { blobContentType: type } };
        return client.getBlockBlobClient(`${parcel.folder}/${parcel.name}`).uploadData(bytes, options);
      }),
    );
  }

  remove(container: string, addresses: readonly Address[]): Promise<void> {
    return this.call(container, (client) =>
      inParallel(addresses, ({ folder, name }) =>
        client.getBlobClient(`${folder}/${name}`).deleteIfExists({ ...this.options, deleteSnapshots: 'include' }),
      ),
    );
  }

  private call<Result>(container: string, work: (client: ContainerClient) => Promise<Result>): Promise<Result> {
    return about(`container "${container}"`, async () => {
      this.service ??= openBlobService(this.connection, this.access);
      // Microsoft's examples have capitals, which the service does not allow.
      return work((await this.service).getContainerClient(container.toLowerCase()));
    });
  }
}
