/** An array stands for the list in `IN (?*)`. */
export type Parameter = string | number | Uint8Array | null | readonly (string | number)[];

/** One transaction. The modules beside this file hold the statements, in SQL that is not tied to a dialect. */
export interface Sql {
  all<Row>(statement: string, ...parameters: Parameter[]): Promise<Row[]>;
  /** Returns the number of rows changed. */
  run(statement: string, ...parameters: Parameter[]): Promise<number>;
  runEach(statement: string, rows: Iterable<Parameter[]>): Promise<void>;
}

export interface Lock {
  release(): void;
}

/** Work passed to `read` or `write` must wait for nothing outside this process, and start no other transaction. */
export interface Store {
  /** Lets another thread open the same store. */
  readonly address: string;
  /** Sees one committed state throughout, and never waits for a writer. */
  read<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** All or nothing, and on disk before it resolves. Writers take turns, across processes too. */
  write<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Takes a lock that all processes honour and that ends with its process. Undefined if it is held. */
  tryLock(name: string): Promise<Lock | undefined>;
  close(): Promise<void>;
}

/** The first of `count` consecutive numbers that the counter has never given out. */
export async function reserveIds(sql: Sql, counter: 'entry' | 'item' | 'segment', count: number): Promise<number> {
  const [{ last }] = await sql.all<{ last: number }>(
    'UPDATE counters SET last = last + ? WHERE name = ? RETURNING last',
    count,
    counter,
  );
  return last - count + 1;
}
