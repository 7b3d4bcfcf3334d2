// When documents write the same key, each one's entry is kept here, so that the next can take the winner's place.
import { deserialize, serialize } from 'node:v8';
import type { Entry } from '../definitions/index-definition.js';
import { readOrigins } from './ledger.js';
import type { Sql } from './store.js';

export interface Claim {
  item: number;
  entry: Entry;
}

/** The greatest wins: any document over an orphan, then by pipeline, path and place in the file. */
export async function precedences(sql: Sql, items: readonly number[]): Promise<Map<number, string>> {
  const origins = await readOrigins(sql, items);
  return new Map(
    origins.map(({ id, state, pipeline, folder, name, part }) => [
      id,
      [state === 'orphan' ? 0 : 1, pipeline, `${folder}/${name}`, part].join('\t'),
    ]),
  );
}

/** An item's later claim to a key replaces its earlier one. */
export async function addClaims(sql: Sql, generation: number, claims: readonly Claim[]): Promise<void> {
  const precedence = await precedences(
    sql,
    claims.map(({ item }) => item),
  );
  await sql.runEach(
    `INSERT INTO claims (generation, key, item, precedence, entry) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (generation, item, key) DO UPDATE SET entry = excluded.entry`,
    claims.map(({ item, entry }) => [generation, entry.key, item, precedence.get(item) ?? '', serialize(entry)]),
  );
}

/** Returns the keys that the items had claimed. */
export async function dropClaimsOf(sql: Sql, generation: number, items: readonly number[]): Promise<string[]> {
  const statement = 'DELETE FROM claims WHERE generation = ? AND item IN (?*) RETURNING key';
  return (await sql.all<{ key: string }>(statement, generation, items)).map(({ key }) => key);
}

/** For items that have become orphans. Returns the keys that they claim. */
export async function demoteClaimsOf(sql: Sql, generation: number, items: readonly number[]): Promise<string[]> {
  const statement = `UPDATE claims SET precedence = '0' || substr(precedence, 2)
    WHERE generation = ? AND item IN (?*) RETURNING key`;
  return (await sql.all<{ key: string }>(statement, generation, items)).map(({ key }) => key);
}

/** The two best claims to a key, the winner first. */
export async function bestClaims(sql: Sql, generation: number, key: string): Promise<Claim[]> {
  const rows = await sql.all<{ item: number; entry: Uint8Array }>(
    'SELECT item, entry FROM claims WHERE generation = ? AND key = ? ORDER BY precedence DESC LIMIT 2',
    generation,
    key,
  );
  return rows.map(({ item, entry }) => ({ item, entry: deserialize(entry) }));
}

export async function dropClaimsTo(sql: Sql, generation: number, key: string): Promise<void> {
  await sql.run('DELETE FROM claims WHERE generation = ? AND key = ?', generation, key);
}
