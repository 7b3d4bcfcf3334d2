// Every mark is taken before the rows are read, so that a row which changes meanwhile is read again.
import { LATE_COMMIT_MS } from '../records.js';
import { type Column, type Parameter, selectionOf } from './database.js';
import { type OpenTable, selectRows, type Tracker } from './selection.js';
import { plainOf } from './values.js';

interface Position {
  /** The highest value that there was. */
  top: Parameter;
  /** Where to read from: lower, for the sake of rows that are committed late. */
  from: Parameter;
}

interface Scale {
  /** SQL for a position, given as the statement's parameter. */
  bound: string;
  measure(last: Position | undefined): Promise<Position | undefined>;
  /** Whether the column has fallen below an earlier top, as after a restore from a backup. */
  hasFallen(last: Position, now: Position): Promise<boolean>;
}

export function highWaterMark(table: OpenTable, column: Column): Tracker<Position> {
  const mark = `t.${table.database.quote(column.name)}`;
  const scale = column.markKind === 'rowversion' ? rowVersions(table) : ownValues(table, column, mark);
  return async (last) => {
    const position = await scale.measure(last);
    if (last && position && !(await scale.hasFallen(last, position))) {
      const sql = selectRows(table, `${mark} >= ${scale.bound} OR ${mark} IS NULL`);
      return { sql, parameter: last.from, complete: false, position };
    }
    return { sql: selectRows(table), complete: true, position: last ? await scale.measure(undefined) : position };
  };
}

function ownValues(table: OpenTable, column: Column, mark: string): Scale {
  const bound = table.database.placeholder;
  async function highest(condition?: string, parameter?: Parameter): Promise<unknown> {
    const where = condition ? ` WHERE ${mark} ${condition} ${bound}` : '';
    return (
      await table.firstRow(`SELECT ${selectionOf(column, `MAX(${mark})`)} FROM ${table.name} AS t${where}`, parameter)
    )[0];
  }

  async function measureTime(): Promise<Position | undefined> {
    // A row dated in the future must not hide the changes until then.
    const top = Date.parse(String(column.toJson(await highest('<=', literalOf(Date.now())))));
    // An earlier time stands for "never", and may be the lowest that its type can hold.
    return top > 0 ? { top: literalOf(top), from: literalOf(top - LATE_COMMIT_MS) } : undefined;
  }

  /** A counter has no measure of lateness, so what one run finds new the next reads again. */
  async function measureCounter(last: Position | undefined): Promise<Position | undefined> {
    const top = plainOf(await highest()) as Parameter | null;
    return top === null ? undefined : { top, from: last?.top ?? top };
  }

  return {
    bound,
    measure: column.markKind === 'time' ? measureTime : measureCounter,
    hasFallen: async (last) => (await highest('>=', last.top)) === null,
  };
}

/** Rounded down to the second, in a form that every database reads. */
function literalOf(time: number): string {
  return new Date(time).toISOString().slice(0, 19);
}

/** SQL Server knows the lowest version that an open transaction may yet commit. */
function rowVersions(table: OpenTable): Scale {
  return {
    bound: `CONVERT(binary(8), CONVERT(bigint, ${table.database.placeholder}))`,
    async measure() {
      const top = String((await table.firstRow('SELECT CONVERT(bigint, MIN_ACTIVE_ROWVERSION())'))[0]);
      return { top, from: top };
    },
    hasFallen: async (last, now) => BigInt(now.top) < BigInt(last.top),
  };
}
