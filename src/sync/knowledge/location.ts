import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import { parseStorageConnection, type StorageConnection } from '../../sources/azure/storage-connection.js';
import { mountOf } from '../../sources/registry.js';
import type { DeliverySettings } from './delivery.js';
import type { Location } from './destination.js';
import { folderOf } from './names.js';

/** A dummy word has none of the punctuation or the settings of a connection string or a URL. */
const MEANT_AS_CONNECTION = /[=;]|:\/\/|Account(Name|Key)|(Blob|Table)Endpoint|UseDevelopmentStorage|\.core\./i;
const POINTS_AT_LOOPBACK = /UseDevelopmentStorage\s*=\s*true|:\/\/(localhost|127\.[\d.]+|\[::1\])([:/;]|$)/i;

/** Undefined if there is no knowledge store. It contacts nothing. */
export function locationOf(
  { skillset, dataSource }: PipelineDefinition,
  settings: DeliverySettings,
): Location | undefined {
  if (!skillset?.knowledgeStore) return undefined;
  const { knowledgeFolder, dataFolder, mounts, azureCredential, signal } = settings;
  if (knowledgeFolder) return localAt(knowledgeFolder, knowledgeFolder);
  const { storageConnectionString: text = '', identity } = skillset.knowledgeStore;
  const isStoodInFor =
    text.trim() === dataSource.credentials.connectionString?.trim() && mountOf(dataSource, mounts) !== undefined;
  if (!MEANT_AS_CONNECTION.test(text) || (isStoodInFor && !POINTS_AT_LOOPBACK.test(text))) {
    // Known by its place in the data folder, which may be moved.
    const id = join('knowledge', folderOf(skillset.name));
    return localAt(join(dataFolder, id), id);
  }
  const connection = connectionOf(text);
  const endpoints = [connection.tableEndpoint, connection.blobEndpoint].filter(Boolean).join(' and ');
  return {
    id: endpoints,
    shown: endpoints,
    isLocal: false,
    async open() {
      const [tables, blobs] = await Promise.all([import('./azure/tables.js'), import('./azure/blobs.js')]);
      const access = { azureCredential, identity, signal: AbortSignal.any([signal]) };
      // Each call under way listens to it.
      setMaxListeners(0, access.signal);
      return { table: new tables.AzureTables(connection, access), container: new blobs.AzureBlobs(connection, access) };
    },
  };
}

function localAt(folder: string, id: string): Location {
  return {
    id,
    shown: folder,
    isLocal: true,
    async open() {
      const [tables, files] = await Promise.all([import('./local/tables.js'), import('./local/files.js')]);
      return { table: new tables.LocalTables(folder), container: new files.LocalFiles(folder) };
    },
  };
}

function connectionOf(text: string): StorageConnection {
  try {
    return parseStorageConnection(text);
  } catch (error) {
    const advice = 'Mend storageConnectionString, or leave it out for a local store';
    throw new GristmillError('invalid', `knowledge store: ${messageOf(error)}. ${advice}`);
  }
}
