import { createRequire } from 'node:module';
import type picomatch from 'picomatch';
import { type DataSourceDefinition, holdsFiles } from '../definitions/data-source.js';
import { GristmillError } from '../definitions/errors.js';
import type { IndexerConfiguration } from '../definitions/indexer.js';
import type { FileSource, RecordSource, SourceItem, SourceSettings } from './source.js';

export type { AzureCredential, SourceSettings } from './source.js';

/** The folder that stands in for the source, whose credentials are then not read. A name wins over a glob. */
export function mountOf(definition: DataSourceDefinition, mounts: SourceSettings['mounts']): string | undefined {
  if (definition.type === 'folder' || !holdsFiles(definition)) return undefined;
  const { name } = definition.container;
  if (Object.hasOwn(mounts, name)) return mounts[name];
  const { isMatch }: typeof picomatch = createRequire(import.meta.url)('picomatch');
  return Object.entries(mounts).find(([glob]) => glob && isMatch(name, glob, { bash: true, nocase: true }))?.[1];
}

export async function openSource(
  definition: DataSourceDefinition,
  configuration: IndexerConfiguration,
  settings: SourceSettings,
): Promise<FileSource | RecordSource> {
  const mount = mountOf(definition, settings.mounts);
  if (mount !== undefined || definition.type === 'folder')
    return (await import('./folder/open-folder.js')).openFolder(definition, configuration, settings, mount);
  throw new GristmillError('unsupported', `Sources of type ${definition.type} are not supported`);
}

/** One local file, described as it would be if `definition`'s source held it. It contacts nothing. */
export async function openOneFile(
  path: string,
  definition: DataSourceDefinition,
  settings: SourceSettings,
): Promise<{ source: FileSource; item: SourceItem }> {
  return (await import('./folder/open-folder.js')).openFile(path, definition, mountOf(definition, settings.mounts));
}
