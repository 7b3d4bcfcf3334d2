import { createRequire } from 'node:module';
import type picomatch from 'picomatch';
import { type DataSourceDefinition, type DataSourceType, holdsFiles } from '../definitions/data-source.js';
import { GristmillError } from '../definitions/errors.js';
import type { IndexerConfiguration } from '../definitions/indexer.js';
import type { ObjectStore } from './objects/object-source.js';
import { causeOf } from './remote-errors.js';
import type { FileSource, RecordSource, SourceItem, SourceSettings } from './source.js';
import type { Connect } from './sql/database.js';
import { extensionFilter, queriedFolders } from './storage.js';

export type { AzureCredential, SourceSettings } from './source.js';

/** The folder that stands in for the source, whose credentials are then not read. A name wins over a glob. */
export function mountOf(definition: DataSourceDefinition, mounts: SourceSettings['mounts']): string | undefined {
  if (definition.type === 'folder' || !holdsFiles(definition)) return undefined;
  const { name } = definition.container;
  if (Object.hasOwn(mounts, name)) return mounts[name];
  const { isMatch }: typeof picomatch = createRequire(import.meta.url)('picomatch');
  return Object.entries(mounts).find(([glob]) => glob && isMatch(name, glob, { bash: true, nocase: true }))?.[1];
}

type Opener = (
  definition: DataSourceDefinition,
  configuration: IndexerConfiguration,
  settings: SourceSettings,
) => Promise<FileSource | RecordSource>;

const folder: Opener = async (definition, configuration, settings) => {
  const { openFolder } = await import('./folder/open-folder.js');
  return openFolder(definition, configuration, settings, mountOf(definition, settings.mounts));
};

function objects(
  openStore: (definition: DataSourceDefinition, settings: SourceSettings) => Promise<ObjectStore>,
): Opener {
  return async (definition, configuration, settings) => {
    const { ObjectSource } = await import('./objects/object-source.js');
    const folders = queriedFolders(definition);
    return new ObjectSource(await openStore(definition, settings), folders, extensionFilter(configuration));
  };
}

function table(loadDriver: () => Promise<{ connect: Connect }>): Opener {
  return async (...request) =>
    (await import('./sql/table-source.js')).openTable((await loadDriver()).connect, ...request);
}

const blobs = objects(async (...request) => (await import('./azure/blob-store.js')).openBlobStore(...request));

const OPENERS: Record<DataSourceType, Opener> = {
  folder,
  azureblob: blobs,
  adlsgen2: blobs,
  s3: objects(async ({ container, credentials }, { signal }) =>
    (await import('./objects/s3-store.js')).openS3Store(container.name, credentials.connectionString ?? '', signal),
  ),
  azuresql: table(() => import('./sql/azure-sql.js')),
  postgresql: table(() => import('./sql/postgresql.js')),
  mysql: table(() => import('./sql/mysql.js')),
  sqlite: table(() => import('./sql/sqlite.js')),
  cosmosdb: async (...request) => (await import('./azure/cosmos-source.js')).openCosmos(...request),
};

export async function openSource(
  definition: DataSourceDefinition,
  configuration: IndexerConfiguration,
  settings: SourceSettings,
): Promise<FileSource | RecordSource> {
  const open = mountOf(definition, settings.mounts) === undefined ? OPENERS[definition.type] : folder;
  try {
    return await open(definition, configuration, settings);
  } catch (cause) {
    settings.signal.throwIfAborted();
    const code = cause instanceof GristmillError ? cause.code : 'unavailable';
    throw new GristmillError(code, `Data source "${definition.name}": ${causeOf(cause)}`, { cause });
  }
}

/** One local file, described as it would be if `definition`'s source held it. It contacts nothing. */
export async function openOneFile(
  path: string,
  definition: DataSourceDefinition,
  settings: SourceSettings,
): Promise<{ source: FileSource; item: SourceItem }> {
  return (await import('./folder/open-folder.js')).openFile(path, definition, mountOf(definition, settings.mounts));
}
