import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Driver from 'better-sqlite3';
import { GristmillError, hasCode } from '../../definitions/errors.js';
import type { Lock, Store } from '../store.js';
import { Connection, explainFailure, isBusy, whenFree } from './connection.js';
import { APPLICATION_ID, FORMAT_VERSION, SCHEMA } from './schema.js';

const FILE_NAME = 'gristmill.db';

export function sqliteStoreExists(folder: string): boolean {
  return existsSync(join(folder, FILE_NAME));
}

/** Opens the store in `folder`, making both if need be. */
export async function openSqliteStore(folder: string): Promise<Store> {
  const file = join(folder, FILE_NAME);
  let writing: Driver.Database | undefined;
  try {
    if (!existsSync(file)) createFiles(folder);
    writing = connect(file);
    await whenFree(prepareStore.bind(undefined, writing, file));
  } catch (error) {
    writing?.close();
    throw explainFailure(error, file);
  }
  const writer = new Connection(writing, 'BEGIN IMMEDIATE');
  const reader = new Connection(connect(file), 'BEGIN; PRAGMA schema_version');
  return {
    address: folder,
    read: (work) => reader.transact(work),
    write: (work) => writer.transact(work),
    tryLock: async (name) => tryLock(join(folder, `${name}.lock`)),
    async close() {
      await reader.close();
      await writer.close();
    },
  };
}

/** The store holds the documents' text: keep it from other users, and out of commits. */
function createFiles(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const isShared = readdirSync(folder).length > 0;
  writeFileOnce(join(folder, '.gitignore'), isShared ? `${FILE_NAME}*\n` : '*\n');
  writeFileOnce(join(folder, FILE_NAME), '');
}

/** SQLite would make its file readable by all. Closing a file drops this process's locks on it, hence `wx`. */
function writeFileOnce(file: string, content: string): void {
  try {
    writeFileSync(file, content, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

function connect(file: string): Driver.Database {
  const Database: typeof Driver = createRequire(import.meta.url)('better-sqlite3');
  return new Database(file, { timeout: 0 });
}

function prepareStore(database: Driver.Database, file: string): void {
  const isEmpty = (): boolean => !database.prepare('SELECT 1 FROM sqlite_schema').get();
  if (isEmpty()) {
    database.exec('PRAGMA page_size = 16384; PRAGMA journal_mode = WAL');
    database
      .transaction(() => {
        if (!isEmpty()) return;
        database.exec(`${SCHEMA} PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT_VERSION}`);
      })
      .immediate();
  }
  if (database.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
    throw new GristmillError('invalid', `${file} is not a Gristmill store`);
  }
  const version = database.pragma('user_version', { simple: true });
  if (version !== FORMAT_VERSION) {
    throw new GristmillError(
      'unsupported',
      `${file} has store format ${version}, and this release reads format ${FORMAT_VERSION}. Upgrade Gristmill.`,
    );
  }
  database.exec('PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864');
}

/** An exclusive transaction on an empty database is a file lock that the system drops when its holder dies. */
function tryLock(file: string): Lock | undefined {
  const database = connect(file);
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => void database.close() };
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}
