import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Driver from 'better-sqlite3';
import { GristmillError, hasCode, messageOf } from '../../definitions/errors.js';
import type { Lock, Store } from '../store.js';
import { Connection, isBusy, whenFree } from './connection.js';
import { APPLICATION_ID, FORMAT_VERSION, SCHEMA } from './schema.js';

const FILE_NAME = 'gristmill.db';

export function sqliteStoreExists(folder: string): boolean {
  return existsSync(join(folder, FILE_NAME));
}

/** Opens the store in `folder`, making both if need be. */
export async function openSqliteStore(folder: string): Promise<Store> {
  // The store holds the documents' text: keep it from other users, and out of commits.
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
  const file = join(folder, FILE_NAME);
  writeFileOnce(file);
  const writing = connect(file);
  try {
    await whenFree(() => prepareStore(writing, file));
  } catch (error) {
    writing.close();
    if (!hasCode(error, 'SQLITE_NOTADB', 'SQLITE_CORRUPT')) throw error;
    throw new GristmillError('corrupt', `${file} is damaged: ${messageOf(error)}`, { cause: error });
  }
  const writer = new Connection(writing, 'BEGIN IMMEDIATE');
  const reader = new Connection(connect(file), 'BEGIN; PRAGMA schema_version');
  return {
    read: (work) => reader.transact(work),
    write: (work) => writer.transact(work),
    tryLock: async (name) => tryLock(join(folder, `${name}.lock`)),
    async close() {
      await reader.close();
      await writer.close();
    },
  };
}

/** SQLite would make the file readable by all. Closing a file drops this process's locks on it, hence `wx`. */
function writeFileOnce(file: string): void {
  try {
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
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
