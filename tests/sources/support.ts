import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openSource } from '../../src/sources/registry.js';
import type { FileSource, RecordSource } from '../../src/sources/source.js';

const POLICY = '#Microsoft.Azure.Search.';

export function highWaterMark(highWaterMarkColumnName: string) {
  return {
    dataChangeDetectionPolicy: {
      '@odata.type': `${POLICY}HighWaterMarkChangeDetectionPolicy`,
      highWaterMarkColumnName,
    },
  };
}

export function softDelete(softDeleteColumnName: string, softDeleteMarkerValue = 'true') {
  const type = `${POLICY}SoftDeleteColumnDeletionDetectionPolicy`;
  return { dataDeletionDetectionPolicy: { '@odata.type': type, softDeleteColumnName, softDeleteMarkerValue } };
}

export function sourceOf(type: string, connectionString: string | undefined, name: string, query?: string) {
  return { name: 'source', type, credentials: { connectionString }, container: { name, query } };
}

/** Opens a source by itself, for what an index cannot show. */
export async function open<Source extends FileSource | RecordSource = RecordSource>(
  definition: any,
  { configuration = {}, ...settings }: any = {},
): Promise<Source> {
  const policy = definition.dataChangeDetectionPolicy;
  const source = await openSource(
    {
      ...definition,
      dataChangeDetectionPolicy: policy && { ...policy, kind: policy['@odata.type'].slice(POLICY.length) },
    },
    configuration,
    { mounts: {}, baseFolder: '/', ownPaths: [], signal: new AbortController().signal, ...settings },
  );
  onTestFinished(() => source.close());
  return source as Source;
}

export async function collect<Element>(elements: AsyncIterable<Element>): Promise<Element[]> {
  const all: Element[] = [];
  for await (const element of elements) all.push(element);
  return all;
}

export async function readRecords(definition: object, since?: string, settings: object = {}) {
  const source = await open(definition, settings);
  const read = source.read(since);
  const records = (await collect(read.batches)).flat();
  await source.close();
  return { records, values: records.map(({ values }) => values), ...read.outcome() };
}

/** A self-signed certificate. */
export function makeCertificate(folder: string, name = 'IP:127.0.0.1') {
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=${name}`;
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}
