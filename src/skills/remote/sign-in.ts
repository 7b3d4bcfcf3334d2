import type { JsonEndpoint } from '../../models/json-call.js';
import { azureTokenSource } from '../../sources/azure/identity.js';
import type { SkillServices } from '../services.js';
import { isLoopback } from './parameters.js';

const MODELS_RESOURCE = 'https://cognitiveservices.azure.com';
const AZURE_HOST = /\.(azure\.(com|us|cn)|azure-api\.net)$/;

interface SignIn {
  apiKey?: string;
  authResourceId?: string;
  authIdentity?: string;
}

export function isAzure({ hostname }: URL): boolean {
  return AZURE_HOST.test(hostname);
}

/** Tokens of a managed identity for the resource that the definition names, if it names one. */
export function tokenSourceOf(
  { authResourceId, authIdentity }: SignIn,
  { azureCredential }: SkillServices,
): JsonEndpoint['token'] {
  if (!authResourceId) return undefined;
  const scope = authResourceId.replace(/\/*(\/\.default)?$/, '/.default');
  return azureTokenSource(scope, { azureCredential, identity: { userAssignedIdentity: authIdentity } });
}

/** With no key, Azure signs in as the service. Such a token goes to no other company's host unless that is asked for. */
export function signInToModel(
  url: URL,
  signIn: SignIn,
  services: SkillServices,
): Pick<JsonEndpoint, 'headers' | 'token' | 'keyName'> {
  const { apiKey, authIdentity } = signIn;
  if (apiKey) return { headers: { 'api-key': apiKey }, keyName: '"apiKey"' };
  const usesIdentity = authIdentity || isAzure(url) || (isLoopback(url) && services.azureCredential);
  const authResourceId = signIn.authResourceId || (usesIdentity ? MODELS_RESOURCE : undefined);
  return {
    headers: {},
    token: tokenSourceOf({ authResourceId, authIdentity }, services),
    keyName: authResourceId ? "the identity's roles" : '"apiKey"',
  };
}
