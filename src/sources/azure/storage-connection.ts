import type { BlobServiceClient } from '@azure/storage-blob';
import { ConnectionString, connectionError, httpUrl } from '../connection-string.js';
import { azureCredentialOf, type IdentitySettings } from './identity.js';

/** The emulator's account, whose key Microsoft publishes. */
const DEVELOPMENT_ACCOUNT = {
  kind: 'key',
  accountName: 'devstoreaccount1',
  accountKey: 'Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==',
} as const;

export type StorageAccess =
  | { kind: 'key'; accountName: string; accountKey: string }
  /** Without its `?`. */
  | { kind: 'sas'; token: string }
  | { kind: 'identity' }
  | { kind: 'anonymous' };

export interface StorageConnection {
  /** Each endpoint holds no secret, and does not end in a slash. It is absent if the string does not give it. */
  blobEndpoint?: string;
  tableEndpoint?: string;
  /** The one container that the signature is for. */
  container?: string;
  access: StorageAccess;
}

/** It contacts nothing, and its errors show no value. */
export function parseStorageConnection(text: string): StorageConnection {
  if (/^\s*https?:\/\//i.test(text)) return fromUrl(text.trim());
  const pairs = new ConnectionString(text);
  const containerUrl = pairs.get('ContainerSharedAccessUri');
  if (containerUrl) return fromUrl(containerUrl);
  if (pairs.flag('UseDevelopmentStorage')) {
    const proxy = httpUrl(pairs.get('DevelopmentStorageProxyUri') ?? 'http://127.0.0.1', 'DevelopmentStorageProxyUri');
    const at = (port: number): string =>
      `${proxy.protocol}//${proxy.hostname}:${port}/${DEVELOPMENT_ACCOUNT.accountName}`;
    return { blobEndpoint: at(10000), tableEndpoint: at(10002), access: DEVELOPMENT_ACCOUNT };
  }

  const resourceId = pairs.get('ResourceId');
  const accountName = pairs.get('AccountName') ?? resourceId?.match(/\/storageAccounts\/([^/]+)/i)?.[1];
  if (accountName && !/^[a-z0-9]+$/i.test(accountName))
    throw connectionError('must have letters and digits alone in the name of its account');
  const protocol = pairs.get('DefaultEndpointsProtocol') ?? 'https';
  const suffix = pairs.get('EndpointSuffix') ?? 'core.windows.net';
  const [blobEndpoint, tableEndpoint] = ['Blob', 'Table'].map((service) => {
    const setting = `${service}Endpoint`;
    const address = pairs.get(setting) ?? (accountName && `${protocol}://${accountName}.${service}.${suffix}`);
    return address && endpointOf(httpUrl(address, setting));
  });
  if (!blobEndpoint && !tableEndpoint)
    throw connectionError('names no storage account: it needs AccountName, BlobEndpoint or a ResourceId of one');
  return { blobEndpoint, tableEndpoint, access: accessOf(pairs) };
}

function accessOf(pairs: ConnectionString): StorageAccess {
  const accountKey = pairs.get('AccountKey');
  if (accountKey) return { kind: 'key', accountName: pairs.require('AccountName'), accountKey };
  const token = pairs.get('SharedAccessSignature')?.replace(/^\?/, '');
  if (token) return { kind: 'sas', token };
  if (pairs.get('ResourceId')) return { kind: 'identity' };
  if (pairs.get('AccountName')) throw connectionError('has no AccountKey, SharedAccessSignature or ResourceId');
  return { kind: 'anonymous' };
}

/** The URL of a container or of an account. An emulator's has the account in its path. */
function fromUrl(text: string): StorageConnection {
  const url = httpUrl(text, 'ContainerSharedAccessUri');
  const names = url.pathname.split('/').filter(Boolean);
  const hasAccountInPath = /^([\d.]+|\[.*\]|[^.]+|host\.docker\.internal)$/.test(url.hostname);
  const container = names.length > (hasAccountInPath ? 1 : 0) ? names.pop() : undefined;
  const token = url.search.slice(1);
  return {
    blobEndpoint: [url.origin, ...names].join('/'),
    container,
    access: token ? { kind: 'sas', token } : { kind: 'anonymous' },
  };
}

function endpointOf({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/+$/, '');
}

/** The client's `url` may hold a signature: show `blobEndpoint` instead. */
export async function openBlobService(
  { blobEndpoint, access }: StorageConnection,
  settings: IdentitySettings,
): Promise<BlobServiceClient> {
  if (!blobEndpoint) throw connectionError('has no BlobEndpoint');
  const { BlobServiceClient, StorageSharedKeyCredential } = await import('@azure/storage-blob');
  const credential =
    access.kind === 'key'
      ? new StorageSharedKeyCredential(access.accountName, access.accountKey)
      : access.kind === 'identity'
        ? await azureCredentialOf(settings)
        : undefined;
  const url = access.kind === 'sas' ? `${blobEndpoint}?${access.token}` : blobEndpoint;
  return new BlobServiceClient(url, credential, { retryOptions: { maxTries: 4, retryDelayInMs: 500 } });
}
