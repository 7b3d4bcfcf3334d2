import { resolve } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import { INDEX_NAME } from '../../definitions/index-definition.js';
import type { Progress } from '../../definitions/job.js';
import { parseTypedReference } from '../../models/reference.js';
import type { JobControls } from '../run-job.js';

export const DEFAULT_INDEX = 'default';
const DEFAULT_MAX_FILE_MEGABYTES = 256;

/** What every job that reads documents takes. */
export interface ReadingOptions extends JobControls {
  /** A larger file fails. Default 256. */
  maxFileMegabytes?: number;
  /** How long a parser may go without progress on one file. */
  parseTimeoutSeconds?: number;
  onProgress?: (progress: Progress) => void;
  onDownload?: (progress: { file: string; receivedBytes: number; totalBytes: number }) => void;
}

export interface IngestOptions extends ReadingOptions {
  /** Default: `default`. */
  index?: string;
  /** Only files that match one of these globs. */
  include?: readonly string[];
  /** No files or folders that match one of these globs. */
  exclude?: readonly string[];
  /** False loads no model: what this run writes is found by keyword only, until a run with one. */
  embed?: boolean;
  /** A hub id, a folder or an OpenAI-compatible URL. Default: the index's model, or one chosen for a new index. */
  embedding?: string;
}

export function maxFileBytesOf({ maxFileMegabytes = DEFAULT_MAX_FILE_MEGABYTES }: ReadingOptions): number {
  return maxFileMegabytes * 2 ** 20;
}

/** Azure's rule for names, so that every index can be served through its API. */
export function indexNameOf({ index = DEFAULT_INDEX }: { index?: string }): string {
  if (INDEX_NAME.test(index)) return index;
  throw new GristmillError(
    'invalid',
    `"${index}" cannot name an index: use up to 128 lower-case letters, digits, - and _`,
  );
}

/** Absolute paths, and S3 URLs that do not end in a slash. */
export function sourcePaths(paths: string | readonly string[]): string[] {
  const list = typeof paths === 'string' ? [paths] : paths;
  if (list.length === 0 || list.includes('')) refuse('Name a folder or a file');
  return [...new Set(list.map(sourcePathOf))];
}

function sourcePathOf(text: string): string {
  const scheme = text.match(/^([a-z][a-z0-9+]+):\/\//i)?.[1];
  if (scheme === undefined) return resolve(text);
  if (scheme.toLowerCase() === 's3') return s3UrlOf(text);
  return refuse(`${scheme}:// sources are not supported: name a folder, a file or an s3:// prefix`);
}

function s3UrlOf(text: string): string {
  const [, bucket, prefix] = text.match(/^s3:\/\/([\w.-]+)((?:\/[^/]+)*)\/?$/i) ?? [];
  if (!bucket) refuse('An S3 source is written s3://BUCKET/PREFIX, and takes its keys from the AWS configuration');
  if (prefix.includes('*')) refuse(`${text} has a glob: name the prefix, and give the glob to --include`);
  return `s3://${bucket}${prefix}`;
}

function refuse(problem: string): never {
  throw new GristmillError('invalid', problem);
}

export function checkReadingOptions({ maxFileMegabytes = 1, parseTimeoutSeconds = 1 }: ReadingOptions): void {
  if (!(maxFileMegabytes > 0 && maxFileMegabytes <= 2000))
    refuse('The file size limit must be above 0 and at most 2000 MB');
  if (!(parseTimeoutSeconds > 0 && parseTimeoutSeconds <= 86_400))
    refuse('The parse timeout must be above 0 and at most 86400 s');
}

export function checkIngestOptions(options: IngestOptions): void {
  indexNameOf(options);
  if (options.embed === false && options.embedding !== undefined)
    refuse('A model cannot be named when embedding is off');
  if (options.embedding !== undefined) parseTypedReference(options.embedding);
  checkReadingOptions(options);
  const { include = [], exclude = [] } = options;
  if (!Array.isArray(include) || !Array.isArray(exclude)) refuse('include and exclude must be arrays of globs');
  for (const glob of [...include, ...exclude]) {
    if (/\*\.\w+[,; ] *\*?\./.test(glob.replace(/\{[^}]*\}/g, '')))
      refuse(`"${glob}" looks like a list: give each glob by itself, or write it as *.{pdf,md}`);
    if (/^(!|[./]*$)/.test(glob))
      refuse(`"${glob}" is not a usable glob: name files or folders to include or to exclude`);
  }
}
