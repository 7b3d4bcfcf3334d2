import type { Database } from 'better-sqlite3';
import { hasCode } from '../../../definitions/errors.js';
import { KEY_COLUMNS } from '../names.js';

const MAX_COLUMNS = 2000;

/** A column that holds both has no type: under either, SQLite would convert the other's values. */
type ColumnType = 'TEXT' | 'NUMERIC' | '';

interface Column {
  name: string;
  type: ColumnType;
}

export function quoted(identifier: string): string {
  return `"${identifier.replaceAll('"', '""')}"`;
}

/** The columns of one table, which follow its rows. SQLite takes names that differ by letter case for one. */
export class Columns {
  private readonly byName = new Map<string, Column>();

  constructor(
    private readonly database: Database,
    private readonly table: string,
  ) {
    const statement = database.prepare<[string], Column>('SELECT name, type FROM pragma_table_info(?)');
    for (const column of statement.all(table)) this.byName.set(column.name.toLowerCase(), column);
  }

  get names(): string[] {
    return [...this.byName.values()].map(({ name }) => name);
  }

  hasRoomFor(names: readonly string[]): boolean {
    // Changing a type takes one more for a moment.
    return this.byName.size + names.filter((name) => !this.byName.has(name.toLowerCase())).length < MAX_COLUMNS;
  }

  /** Sees that there is a column that keeps such a value as it is. */
  admit(name: string, type: ColumnType): void {
    const column = this.byName.get(name.toLowerCase());
    if (!column) {
      this.alter(`ADD COLUMN ${quoted(name)} ${type}`);
      this.byName.set(name.toLowerCase(), { name, type });
    } else if (column.type !== type && column.type !== '') {
      this.retype(column, '');
    }
  }

  /** So that a name whose letter case was edited does not keep its old one. */
  respell(name: string): void {
    const column = this.byName.get(name.toLowerCase());
    if (!column || column.name === name) return;
    this.alter(`RENAME COLUMN ${quoted(column.name)} TO ${quoted(name)}`);
    column.name = name;
  }

  /** Leaves the columns and types that a new table with these rows would have, and indexes the keys. */
  tidy(keyNames: readonly string[]): void {
    const kept = new Set([...KEY_COLUMNS, ...keyNames].map((name) => name.toLowerCase()));
    for (const [folded, column] of this.byName) {
      if (kept.has(folded)) continue;
      try {
        this.database.transaction(() => this.narrow(column))();
      } catch (error) {
        // A view or an index of the user's needs the column as it is.
        if (!hasCode(error, 'SQLITE_ERROR')) throw error;
      }
    }
    for (const name of keyNames) {
      this.admit(name, 'TEXT');
      this.database.exec(`CREATE INDEX IF NOT EXISTS ${this.indexOf(name)} ON ${quoted(this.table)} (${quoted(name)})`);
    }
  }

  private narrow(column: Column): void {
    const hasAny = (condition: string): boolean =>
      this.database.prepare(`SELECT 1 FROM ${quoted(this.table)} WHERE ${condition} LIMIT 1`).get() !== undefined;
    const storage = `typeof(${quoted(column.name)})`;
    if (!hasAny(`${storage} <> 'null'`)) this.drop(column.name);
    else if (column.type !== '') return;
    else if (!hasAny(`${storage} = 'text'`)) this.retype(column, 'NUMERIC');
    else if (!hasAny(`${storage} IN ('integer', 'real')`)) this.retype(column, 'TEXT');
  }

  private retype(column: Column, type: ColumnType): void {
    const { name } = column;
    const copy = quoted(`${name} while its type changes`);
    this.alter(`ADD COLUMN ${copy} ${type}`);
    this.database.exec(`UPDATE ${quoted(this.table)} SET ${copy} = ${quoted(name)} WHERE ${quoted(name)} IS NOT NULL`);
    this.drop(name);
    this.alter(`RENAME COLUMN ${copy} TO ${quoted(name)}`);
    column.type = type;
  }

  private drop(name: string): void {
    this.database.exec(`DROP INDEX IF EXISTS ${this.indexOf(name)}`);
    this.alter(`DROP COLUMN ${quoted(name)}`);
  }

  private indexOf(name: string): string {
    return quoted(`${this.table} by ${name}`);
  }

  private alter(change: string): void {
    this.database.exec(`ALTER TABLE ${quoted(this.table)} ${change}`);
  }
}
