import { createRequire } from 'node:module';
import { TestServer } from './servers.js';

const ACCOUNT = { accountName: 'gristmilltest', accountKey: Buffer.from('a made-up key').toString('base64') };

export interface Azurite {
  accountName: string;
  accountKey: string;
  blobEndpoint: string;
  tableEndpoint: string;
  connectionString: string;
  stop(): Promise<void>;
}

/** Azurite on free loopback ports, holding its data in memory. It takes a few seconds: start one for a whole file. */
export async function startAzurite(moreArguments: string[] = []): Promise<Azurite> {
  const server = new TestServer();
  const [, blob, table] = await server.start(
    process.execPath,
    [
      createRequire(import.meta.url).resolve('azurite/dist/src/azurite.js'),
      ...['blob', 'queue', 'table'].flatMap((service) => [`--${service}Host`, '127.0.0.1', `--${service}Port`, '0']),
      ...['--inMemoryPersistence', '--disableTelemetry', '--skipApiVersionCheck', '--silent', ...moreArguments],
    ],
    /Blob service is successfully listening at (\S+).*Table service is successfully listening at (\S+)\s/s,
    { env: { ...process.env, AZURITE_ACCOUNTS: `${ACCOUNT.accountName}:${ACCOUNT.accountKey}` } },
  );
  const [blobEndpoint, tableEndpoint] = [blob, table].map((origin) => `${origin}/${ACCOUNT.accountName}`);
  const connectionString = [
    `DefaultEndpointsProtocol=${blob.split(':')[0]}`,
    `AccountName=${ACCOUNT.accountName}`,
    `AccountKey=${ACCOUNT.accountKey}`,
    `BlobEndpoint=${blobEndpoint}`,
    `TableEndpoint=${tableEndpoint}`,
  ].join(';');
  return { ...ACCOUNT, blobEndpoint, tableEndpoint, connectionString, stop: () => server.stop() };
}
