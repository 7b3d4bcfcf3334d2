import { existsSync, lstatSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { DataSourceDefinition } from '../../definitions/data-source.js';
import { GristmillError } from '../../definitions/errors.js';
import { kindOfFile } from '../../definitions/file-names.js';
import type { IndexerConfiguration } from '../../definitions/indexer.js';
import { canonicalPath, isWithin } from '../paths.js';
import type { FileSource, SourceItem, SourceSettings } from '../source.js';
import { encodeBlobName, extensionFilter, queriedFolders } from '../storage.js';
import { LocalFiles } from './local-files.js';
import { fingerprintOf } from './read-file.js';

/** A source of type `folder`, or the `mount` that stands in for another. */
export function openFolder(
  definition: DataSourceDefinition,
  configuration: IndexerConfiguration,
  settings: SourceSettings,
  mount: string | undefined,
): FileSource {
  const { container } = definition;
  const top = canonicalPath(mount ?? resolve(settings.baseFolder, container.name));
  const root = canonicalPath(join(top, ...queriedFolders(definition)));
  if (!isWithin(root, top))
    throw new GristmillError('invalid', `container.query "${container.query}" is a link out of ${top}`);
  if (!existsSync(root)) throw new GristmillError('notFound', `the folder ${root} does not exist`);
  if (mount && !statSync(root).isDirectory())
    throw new GristmillError('invalid', `${root} is a file. Mount the folder that holds it`);

  const definitions = canonicalPath(settings.baseFolder);
  const hasExtension = extensionFilter(configuration);
  return new LocalFiles({
    root,
    ownPaths: settings.ownPaths.map(canonicalPath),
    // A container has no notion of ignored files, and test data is often ignored.
    listsIgnored: mount !== undefined,
    admits: (item) => hasExtension(item) && !(item.folder === definitions && isDefinition(item.name)),
    addressOf: (path) => addressOf(definition, path, relative(top, path)),
  });
}

function isDefinition(name: string): boolean {
  return kindOfFile(name) !== undefined || name === 'gristmill.json';
}

/** `path` is canonical. Outside the mount, or without one, the file is taken to lie in the queried folder. */
export function openFile(
  path: string,
  definition: DataSourceDefinition,
  mount: string | undefined,
): { source: FileSource; item: SourceItem } {
  const [folder, name] = [dirname(path), basename(path)];
  const top = mount && canonicalPath(mount);
  const isQueryFolder = definition.type !== 'cosmosdb';
  const below =
    top && isWithin(folder, top)
      ? relative(top, path)
      : join(...(isQueryFolder ? queriedFolders(definition) : []), name);
  const stats = lstatSync(path);
  return {
    source: new LocalFiles({
      root: path,
      ownPaths: [],
      admits: () => true,
      addressOf: () => addressOf(definition, path, below),
    }),
    item: { folder, name, path, size: stats.size, fingerprint: fingerprintOf(stats) },
  };
}

/** A stand-in keeps the cloud's shape, so that keys and the positions of tokens do not depend on the machine. */
function addressOf({ type, container }: DataSourceDefinition, path: string, below: string): string {
  if (type === 'folder') return path;
  const key = `${container.name}/${below.replaceAll(sep, '/')}`;
  return type === 's3' ? `s3://${key}` : `https://mounted.invalid/${encodeBlobName(key)}`;
}
