import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { shareTurn } from '../../../processes/turns.js';
import type { Address, Parcel, Places, Remarks } from '../destination.js';
import type { Cells } from '../shaping/content.js';
import { Columns, quoted } from './columns.js';

/** No container has a dot in its name. */
const FILE_NAME = 'tables.db';

/** One SQLite file that holds the projected tables and nothing else. */
export class LocalTables implements Places {
  readonly census = {
    count: async (table: string): Promise<number> => Number(this.first(`SELECT count(*) FROM ${quoted(table)}`)),
    holds: (table: string, { name }: Address): boolean =>
      this.first(`SELECT 1 FROM ${quoted(table)} WHERE RowKey = ?`, name) !== undefined,
  };
  private readonly file: string;
  private connection?: Database.Database;

  constructor(private readonly root: string) {
    this.file = join(root, FILE_NAME);
  }

  async stateOf(table: string): ReturnType<Places['stateOf']> {
    if (!existsSync(this.file) || this.spellingOf(table) === undefined) return 'absent';
    return this.first(`SELECT 1 FROM ${quoted(table)} LIMIT 1`) ? 'filled' : 'empty';
  }

  async create(table: string): Promise<void> {
    this.database.exec(`CREATE TABLE ${quoted(table)} (PartitionKey TEXT NOT NULL, RowKey TEXT NOT NULL PRIMARY KEY)`);
  }

  async drop(table: string): Promise<void> {
    this.database.exec(`DROP TABLE ${quoted(table)}`);
  }

  write(table: string, parcels: readonly Parcel[], remarks: Remarks): Promise<void> {
    return this.transact(() => {
      const columns = new Columns(this.database, table);
      const spellings = new Map<string, string>();
      const rows = parcels.flatMap((parcel): Cells[] => {
        const cells: Cells = [['PartitionKey', parcel.folder], ['RowKey', parcel.name], ...JSON.parse(parcel.content)];
        if (!columns.hasRoomFor(cells.map(([name]) => name))) {
          remarks.refuse(parcel, `table "${table}" would have more columns than SQLite allows`);
          return [];
        }
        for (const [name, value] of cells) {
          columns.admit(name, typeof value === 'string' ? 'TEXT' : 'NUMERIC');
          spellings.set(name.toLowerCase(), name);
        }
        return [cells];
      });
      for (const name of spellings.values()) columns.respell(name);
      this.insert(table, columns.names, rows);
    });
  }

  remove(table: string, addresses: readonly Address[]): Promise<void> {
    return this.transact(() => {
      const statement = this.database.prepare(`DELETE FROM ${quoted(table)} WHERE RowKey = ?`);
      for (const { name } of addresses) statement.run(name);
    });
  }

  async tidy(table: string, keyNames: readonly string[]): Promise<void> {
    // SQLite does not rename a table to another spelling of its name in one step.
    if (this.spellingOf(table) !== table) {
      const [own, other] = [quoted(table), quoted(`${table} while it is renamed`)];
      await this.transact(() =>
        this.database.exec(`ALTER TABLE ${own} RENAME TO ${other}; ALTER TABLE ${other} RENAME TO ${own}`),
      );
    }
    new Columns(this.database, table).tidy(keyNames);
  }

  close(): void {
    this.connection?.close();
  }

  private insert(table: string, names: readonly string[], rows: readonly Cells[]): void {
    const positions = new Map(names.map((name, at) => [name.toLowerCase(), at]));
    const statement = this.database.prepare(
      `INSERT OR REPLACE INTO ${quoted(table)} (${names.map(quoted)}) VALUES (${names.map(() => '?')})`,
    );
    for (const cells of rows) {
      const values: unknown[] = names.map(() => null);
      for (const [name, value] of cells) {
        // The driver binds any JavaScript number as a real.
        const isWhole = typeof value === 'boolean' || Number.isSafeInteger(value);
        values[positions.get(name.toLowerCase()) as number] = isWhole ? BigInt(value) : value;
      }
      statement.run(values);
    }
  }

  private spellingOf(table: string): unknown {
    return this.first("SELECT name FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE", table);
  }

  private first(statement: string, ...parameters: string[]): unknown {
    return this.database.prepare(statement).pluck().get(parameters);
  }

  private async transact(work: () => unknown): Promise<void> {
    this.database.transaction(work).immediate();
    await shareTurn();
  }

  private get database(): Database.Database {
    if (this.connection) return this.connection;
    if (!existsSync(this.file)) {
      // SQLite would make it readable by all.
      mkdirSync(this.root, { recursive: true, mode: 0o700 });
      closeSync(openSync(this.file, 'a', 0o600));
    }
    this.connection = new Database(this.file);
    this.connection.exec('PRAGMA synchronous = FULL; PRAGMA secure_delete = ON');
    return this.connection;
  }
}
