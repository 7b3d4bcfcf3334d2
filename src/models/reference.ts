import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { GristmillError } from '../definitions/errors.js';

export type Precision = 'int8' | 'fp32';

/** `text` is the one spelling that records hold. */
export type HubReference = { kind: 'hub'; text: string; id: string; revision: string; precision: Precision };
export type FolderReference = { kind: 'folder'; text: string; folder: string; precision: Precision };
export type EndpointReference = { kind: 'endpoint'; text: string; url: URL; model: string };
export type LocalReference = HubReference | FolderReference;
export type Reference = LocalReference | EndpointReference;

const HUB_ID = /^(\w[\w.-]*\/\w[\w.-]*)(?:@([\w./-]+))?$/;

/** Reads what a user typed, where `owner/name` is a folder if there is one by that path. */
export function parseTypedReference(typed: string): Reference {
  const { name } = splitPrecision(typed);
  const isFolder = name !== '' && existsSync(name);
  return parseReference(isFolder ? resolve(name) + typed.slice(name.length) : typed);
}

export function parseReference(text: string): Reference {
  if (/^https?:\/\//i.test(text)) return parseEndpoint(text);
  const { name, precision } = splitPrecision(text);
  const suffix = precision === 'fp32' ? '#fp32' : '';
  const [, id, revision = 'main'] = HUB_ID.exec(name) ?? [];
  if (id) return { kind: 'hub', text: name + suffix, id, revision, precision };
  if (isAbsolute(name) || name.startsWith('.')) {
    return { kind: 'folder', text: resolve(name) + suffix, folder: resolve(name), precision };
  }
  throw new GristmillError(
    'invalid',
    `"${text}" is not a model: give a hub id (owner/name), a folder, or a URL such as http://localhost:11434/v1#MODEL`,
  );
}

export function atRevision(reference: HubReference, revision: string): HubReference {
  return { ...reference, revision, text: reference.text.replace(/^[^#]+/, `${reference.id}@${revision}`) };
}

function splitPrecision(text: string): { name: string; precision: Precision } {
  return { name: text.replace(/#(fp32|int8)$/, ''), precision: text.endsWith('#fp32') ? 'fp32' : 'int8' };
}

// These messages leave the URL out, since it may hold a secret.
function parseEndpoint(text: string): EndpointReference {
  if (!URL.canParse(text)) throw new GristmillError('invalid', 'The URL of the embedding endpoint is not valid');
  const url = new URL(text);
  const hasSecretParameter = [...url.searchParams.keys()].some((name) => /key|token|secret|^sig$|^code$/i.test(name));
  if (url.username || url.password || hasSecretParameter) {
    throw new GristmillError(
      'invalid',
      'The URL of an embedding endpoint is stored in the index: put the key in GRISTMILL_EMBEDDING_API_KEY instead',
    );
  }
  const model = text.split('#').slice(1).join('#');
  if (!model) {
    throw new GristmillError('invalid', 'Name the model after the URL, as in http://localhost:11434/v1#MODEL');
  }
  url.hash = '';
  const base = url.pathname.replace(/(\/embeddings)?\/*$/, '');
  url.pathname = `${base}/embeddings`;
  return { kind: 'endpoint', text: `${url.origin}${base}${url.search}#${model}`, url, model };
}
