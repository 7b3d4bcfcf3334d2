import type { DataSourceDefinition } from '../definitions/data-source.js';
import type { IndexerConfiguration } from '../definitions/indexer.js';
import type { FileSource, RecordSource, SourceItem } from './source.js';

/** What `@azure/identity` calls a `TokenCredential`. */
export interface AzureCredential {
  getToken(scopes: string | string[], options?: object): Promise<{ token: string; expiresOnTimestamp: number } | null>;
}

export interface SourceSettings {
  /** `--mount`: absolute folders by the name, or glob, of the container or bucket that each stands in for. */
  mounts: Readonly<Record<string, string>>;
  /** The folder that relative paths in definitions start from. */
  baseFolder: string;
  /** Canonical paths that are never documents. */
  ownPaths: readonly string[];
  /** For connections that name an identity. Default: `DefaultAzureCredential`. */
  azureCredential?: AzureCredential;
  signal: AbortSignal;
}

/** The folder that stands in for the source, whose credentials are then not read. */
export function mountOf(_definition: DataSourceDefinition, _mounts: SourceSettings['mounts']): string | undefined {
  return undefined;
}

export async function openSource(
  _definition: DataSourceDefinition,
  _configuration: IndexerConfiguration,
  _settings: SourceSettings,
): Promise<FileSource | RecordSource> {
  throw new Error('not written');
}

/** One local file, described as it would be if `definition`'s source held it. It contacts nothing. */
export async function openOneFile(
  _path: string,
  _definition: DataSourceDefinition,
  _settings: SourceSettings,
): Promise<{ source: FileSource; item: SourceItem }> {
  throw new Error('not written');
}
