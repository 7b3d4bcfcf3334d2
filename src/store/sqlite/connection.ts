import { setTimeout as sleep } from 'node:timers/promises';
import type { Database, Statement } from 'better-sqlite3';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import { shareTurn } from '../../processes/turns.js';
import type { Parameter, Sql } from '../store.js';

const ROWS_PER_STEP = 64;

export function isBusy(error: unknown): boolean {
  return String((error as { code?: unknown }).code).startsWith('SQLITE_BUSY');
}

/** Names the file, which SQLite's messages do not, where the fault lies with it or with its disk. */
export function explainFailure(error: unknown, file: string): unknown {
  const code = String((error as { code?: unknown } | undefined)?.code);
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) {
    return new GristmillError('corrupt', `${file} is damaged: ${messageOf(error)}`, { cause: error });
  }
  if (!/^(SQLITE_(READONLY|FULL|IOERR|CANTOPEN)|E[A-Z]+$)/.test(code)) return error;
  const advice = 'The data folder must be a folder that can be written, on a disk with room.';
  return new GristmillError('unavailable', `${file} cannot be used (${messageOf(error)}). ${advice}`, { cause: error });
}

/** Waits out another connection's lock on a timer: SQLite's own waiting would block the event loop. */
export async function whenFree<Result>(attempt: () => Result): Promise<Result> {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error)) throw error;
      await sleep(5);
    }
  }
}

/** A SQLite connection that runs one transaction at a time. */
export class Connection implements Sql {
  private readonly statements = new Map<string, Statement>();
  private turn: Promise<unknown> = Promise.resolve();

  /** `begin` takes every lock that the transaction will need. */
  constructor(
    private readonly database: Database,
    private readonly begin: string,
  ) {}

  transact<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const result = this.turn.then(async () => {
      try {
        await whenFree(() => {
          this.rollBack();
          this.database.exec(this.begin);
        });
        const value = await work(this);
        this.prepare('COMMIT').run();
        return value;
      } catch (error) {
        throw explainFailure(error, this.database.name);
      } finally {
        this.rollBack();
      }
    });
    this.turn = result.catch(() => {});
    return result;
  }

  async all<Row>(statement: string, ...parameters: Parameter[]): Promise<Row[]> {
    return this.prepare(statement).all(parameters.map(bindable)) as Row[];
  }

  async run(statement: string, ...parameters: Parameter[]): Promise<number> {
    return this.prepare(statement).run(parameters.map(bindable)).changes;
  }

  async runEach(statement: string, rows: Iterable<Parameter[]>): Promise<void> {
    const prepared = this.prepare(statement);
    let count = 0;
    for (const row of rows) {
      prepared.run(...row);
      if (++count % ROWS_PER_STEP === 0) await shareTurn();
    }
    await shareTurn();
  }

  async close(): Promise<void> {
    await this.turn;
    this.database.close();
  }

  private rollBack(): void {
    if (this.database.inTransaction) this.database.exec('ROLLBACK');
  }

  private prepare(statement: string): Statement {
    let prepared = this.statements.get(statement);
    if (!prepared) {
      prepared = this.database.prepare(statement.replaceAll('(?*)', '(SELECT value FROM json_each(?))'));
      this.statements.set(statement, prepared);
    }
    return prepared;
  }
}

function bindable(parameter: Parameter): unknown {
  return Array.isArray(parameter) ? JSON.stringify(parameter) : parameter;
}
