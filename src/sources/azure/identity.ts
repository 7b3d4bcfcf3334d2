import type { DataSourceDefinition } from '../../definitions/data-source.js';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import { optionalPackage } from '../optional-package.js';
import type { AzureCredential } from '../source.js';

const RENEWAL_MARGIN_MS = 5 * 60_000;

export interface IdentitySettings extends Pick<DataSourceDefinition, 'identity'> {
  /** Default: `DefaultAzureCredential`. */
  azureCredential?: AzureCredential;
}

export async function azureCredentialOf({ azureCredential, identity }: IdentitySettings): Promise<AzureCredential> {
  if (azureCredential) return azureCredential;
  const { DefaultAzureCredential } = await optionalPackage(
    '@azure/identity',
    'A connection that names an identity and no key',
    import('@azure/identity'),
  );
  const managedIdentityResourceId = identity?.userAssignedIdentity;
  return managedIdentityResourceId
    ? new DefaultAzureCredential({ managedIdentityResourceId })
    : new DefaultAzureCredential();
}

/** Gives a bearer token for `scope`, and the same one until it is about to expire. Nothing loads before the first call. */
export function azureTokenSource(scope: string, settings: IdentitySettings): () => Promise<string> {
  let credential: AzureCredential | undefined;
  let token: Promise<string> | undefined;
  let renewAt = 0;

  async function renew(): Promise<string> {
    try {
      credential ??= await azureCredentialOf(settings);
      const given = await credential.getToken([scope]);
      if (!given) throw new Error('the credential gave none');
      renewAt = given.expiresOnTimestamp - RENEWAL_MARGIN_MS;
      return given.token;
    } catch (error) {
      renewAt = 0;
      if (error instanceof GristmillError) throw error;
      throw new GristmillError('unavailable', `no Azure token for ${scope}: ${messageOf(error)}`, { cause: error });
    }
  }

  return () => {
    if (!token || Date.now() >= renewAt) {
      // Calls made meanwhile share this request.
      renewAt = Number.POSITIVE_INFINITY;
      token = Promise.resolve().then(renew);
    }
    return token;
  };
}
