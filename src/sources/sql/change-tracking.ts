import { GristmillError } from '../../definitions/errors.js';
import { type OpenTable, selectList, selectRows, type Tracker } from './selection.js';

/** SQL Server's integrated change tracking. A position is a version of the database. */
export function changeTracking(table: OpenTable): Tracker<string> {
  const { database, name } = table;
  const keys = table.columns.filter(({ isKey }) => isKey).map((column) => database.quote(column.name));
  return async (last) => {
    const [current, oldest] = await table.firstRow(
      `SELECT CHANGE_TRACKING_CURRENT_VERSION(), CHANGE_TRACKING_MIN_VALID_VERSION(OBJECT_ID(${database.placeholder}))`,
      name,
    );
    if (current === null || oldest === null) {
      const advice = 'Enable it for the database and the table, and grant VIEW CHANGE TRACKING. A view cannot have it';
      throw new GristmillError('invalid', `change tracking is off for ${name}. ${advice}`);
    }
    const position = String(current);
    // The history may have been cleaned up since, or the database restored.
    if (last === undefined || BigInt(last) < BigInt(String(oldest)) || BigInt(last) > BigInt(position))
      return { sql: selectRows(table), complete: true, position };
    const sql = [
      `SELECT ${selectList(table, ({ isKey }) => (isKey ? 'c' : 't'))}, CASE WHEN t.${keys[0]} IS NULL THEN 1 ELSE 0 END`,
      `FROM CHANGETABLE(CHANGES ${name}, ${BigInt(last)}) AS c`,
      `LEFT JOIN ${name} AS t ON ${keys.map((key) => `t.${key} = c.${key}`).join(' AND ')}${table.order}`,
    ].join(' ');
    return { sql, complete: false, position };
  };
}
