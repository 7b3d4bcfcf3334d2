import { buffer } from 'node:stream/consumers';
import {
  type BlobHierarchyListSegment,
  type BlobItem,
  BlobSASPermissions,
  generateBlobSASQueryParameters,
  StorageSharedKeyCredential,
  type UserDelegationKey,
} from '@azure/storage-blob';
import type { DataSourceDefinition } from '../../definitions/data-source.js';
import { connectionError, connectionStringOf } from '../connection-string.js';
import type { ObjectStore, StoredObject } from '../objects/object-source.js';
import type { SourceSettings } from '../source.js';
import { encodeBlobName, SAS_NODE } from '../storage.js';
import { openBlobService, parseStorageConnection } from './storage-connection.js';

const SAS_LIFE_MS = 60 * 60_000;
const CLOCK_SKEW_MS = 15 * 60_000;
/** The SDK sets no limit on the wait for an answer. */
const REQUEST_LIMIT_MS = 5 * 60_000;

export async function openBlobStore(definition: DataSourceDefinition, settings: SourceSettings): Promise<ObjectStore> {
  const connection = parseStorageConnection(connectionStringOf(definition));
  const { access } = connection;
  const containerName = definition.container.name;
  if (connection.container !== undefined && connection.container !== containerName)
    throw connectionError(`is for the container "${connection.container}", not "${containerName}"`);
  const service = await openBlobService(connection, { ...settings, identity: definition.identity });
  const container = service.getContainerClient(containerName);
  const url = `${connection.blobEndpoint}/${encodeURIComponent(containerName)}`;
  let delegation: { key: Promise<UserDelegationKey>; until: number } | undefined;

  async function limited<Answer>(request: (options: { abortSignal: AbortSignal }) => Promise<Answer>): Promise<Answer> {
    const timeout = AbortSignal.timeout(REQUEST_LIMIT_MS);
    try {
      return await request({ abortSignal: AbortSignal.any([settings.signal, timeout]) });
    } catch (error) {
      if (timeout.aborted) throw new Error(`no answer within ${REQUEST_LIMIT_MS / 60_000} minutes`);
      const { statusCode, details } = Object(error);
      if (!statusCode) throw error;
      // The service's own text may quote the signature.
      throw Object.assign(new Error(`HTTP ${statusCode} ${details?.errorCode ?? ''}`.trim()), { statusCode, details });
    }
  }

  async function sasTokenOf(blobName: string): Promise<string> {
    // A narrower signature cannot be made from another.
    if (access.kind === 'sas') return `?${access.token}`;
    if (access.kind === 'anonymous') return '';
    const now = Date.now();
    const expiresOn = new Date(now + SAS_LIFE_MS);
    const grant = { containerName, blobName, permissions: BlobSASPermissions.parse('r'), expiresOn };
    if (access.kind === 'key')
      return `?${generateBlobSASQueryParameters(grant, new StorageSharedKeyCredential(access.accountName, access.accountKey))}`;
    if (!delegation || delegation.until < expiresOn.getTime()) {
      const until = now + 2 * SAS_LIFE_MS;
      const from = new Date(now - CLOCK_SKEW_MS);
      delegation = { until, key: limited((options) => service.getUserDelegationKey(from, new Date(until), options)) };
    }
    return `?${generateBlobSASQueryParameters(grant, await delegation.key, service.accountName)}`;
  }

  return {
    url,
    async *pages(prefix) {
      let continuationToken: string | undefined;
      do {
        const { value: page } = await limited((options) =>
          container
            .listBlobsByHierarchy('/', { ...options, prefix: prefix || undefined, includeMetadata: true })
            .byPage({ continuationToken })
            .next(),
        );
        const { blobItems, blobPrefixes = [] }: BlobHierarchyListSegment = page.segment;
        yield {
          prefixes: blobPrefixes.map(({ name }) => name),
          objects: blobItems
            // Data Lake's directories.
            .filter(({ metadata }) => String(metadata?.hdi_isfolder) !== 'true')
            .map(objectOf),
        };
        continuationToken = page.continuationToken;
      } while (continuationToken);
    },
    details: async ({ key, modified, details }, wanted) => ({
      ...details,
      path: `${url}/${encodeBlobName(key)}`,
      modified,
      sasToken: wanted(SAS_NODE) ? await sasTokenOf(key) : undefined,
    }),
    download: (key, offset, count) =>
      limited(async (options) => {
        const response = await container.getBlobClient(key).download(offset, count, options);
        const bytes = await buffer(response.readableStreamBody as NodeJS.ReadableStream);
        return { bytes, etag: response.etag, range: response.contentRange };
      }),
    isGone(error) {
      const { statusCode, details } = Object(error);
      return statusCode === 404 && details?.errorCode !== 'ContainerNotFound';
    },
    close() {},
  };
}

/** Unlike the headers of a single blob, a listing keeps the letter case of metadata's names. */
function objectOf({ name, metadata, properties }: BlobItem): StoredObject {
  const { contentLength = 0, etag, lastModified, contentType, contentMD5 } = properties;
  const md5 = contentMD5?.length ? Buffer.from(contentMD5).toString('base64') : undefined;
  return { key: name, size: contentLength, etag, modified: lastModified, details: { contentType, md5, metadata } };
}
