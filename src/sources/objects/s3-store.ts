import {
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  S3Client,
  type S3ClientConfig,
} from '@aws-sdk/client-s3';
import { ConnectionString, httpUrl } from '../connection-string.js';
import type { ObjectStore } from './object-source.js';

/** S3 redirects from here to a bucket's own region, and other servers take it for any. */
const FALLBACK_REGION = 'us-east-1';

/** What `connectionString` leaves open comes from the standard AWS configuration. */
export async function openS3Store(
  Bucket: string,
  connectionString: string,
  signal?: AbortSignal,
): Promise<ObjectStore> {
  const client = await clientOf(configurationOf(connectionString));
  const options = { abortSignal: signal };
  const url = `s3://${Bucket}`;
  return {
    url,
    async *pages(Prefix) {
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter: '/' }, options)) {
        if (page.IsTruncated && !page.NextContinuationToken) throw new Error('the server cut the list short');
        yield {
          prefixes: page.CommonPrefixes?.flatMap((one) => one.Prefix ?? []) ?? [],
          objects: (page.Contents ?? []).map(({ Key = '', Size = 0, ETag = '', LastModified }) => ({
            key: Key,
            size: Size,
            etag: ETag,
            modified: LastModified,
          })),
        };
      }
    },
    async details({ key: Key }) {
      const head = await client.send(new HeadObjectCommand({ Bucket, Key }), options);
      // An ETag is no MD5 after an upload in parts, or under a key other than S3's own.
      const isPlain = !head.ServerSideEncryption?.startsWith('aws:') && !head.SSECustomerAlgorithm;
      const md5 = isPlain ? head.ETag?.match(/^"?([0-9a-f]{32})"?$/)?.[1] : undefined;
      return {
        path: `${url}/${Key}`,
        modified: head.LastModified,
        contentType: head.ContentType,
        md5: md5 && Buffer.from(md5, 'hex').toString('base64'),
        metadata: head.Metadata,
      };
    },
    async download(Key, offset, count) {
      const Range = `bytes=${offset}-${offset + count - 1}`;
      const { Body, ETag, ContentRange } = await client.send(new GetObjectCommand({ Bucket, Key, Range }), options);
      return { bytes: (await Body?.transformToByteArray()) ?? new Uint8Array(), etag: ETag, range: ContentRange };
    },
    isGone: (error) => ['NoSuchKey', 'NotFound'].includes(Object(error).name),
    close: () => client.destroy(),
  };
}

function configurationOf(connectionString: string): S3ClientConfig {
  const pairs = new ConnectionString(connectionString);
  const endpoint = pairs.get('Endpoint', 'EndpointUrl', 'ServiceUrl');
  const [idNames, secretNames] = [
    ['AccessKeyId', 'AccessKey'],
    ['SecretAccessKey', 'SecretKey'],
  ];
  const sessionToken = pairs.get('SessionToken');
  const configuration: S3ClientConfig = {
    endpoint: endpoint && httpUrl(endpoint, 'Endpoint').href,
    region: pairs.get('Region'),
    profile: pairs.get('Profile'),
    credentials:
      pairs.get(...idNames, ...secretNames) || sessionToken
        ? { accessKeyId: pairs.require(...idNames), secretAccessKey: pairs.require(...secretNames), sessionToken }
        : undefined,
    // Other servers seldom have a host name for each bucket.
    forcePathStyle:
      pairs.flag('ForcePathStyle') ?? !!(endpoint || process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL),
    followRegionRedirects: true,
    // Some servers send the whole object's checksum with a range.
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: 30_000, socketTimeout: 120_000 },
  };
  pairs.refuseOthers();
  return configuration;
}

async function clientOf(configuration: S3ClientConfig): Promise<S3Client> {
  // On Node 20 the SDK would print nine lines about its own future releases.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const client = new S3Client(configuration);
  return client.config.region().then(
    () => client,
    () => new S3Client({ ...configuration, region: configuration.region ?? FALLBACK_REGION }),
  );
}
