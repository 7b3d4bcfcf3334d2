import type { Client } from 'pg';
import { messageOf } from '../../definitions/errors.js';
import { optionalPackage } from '../optional-package.js';
import { type Connect, type Database, type Reading, type Row, sizeOf } from './database.js';
import { quoting } from './names.js';
import { CLIENT_SETTINGS, loginOf, pairsOf, required, type Tls, tlsOf } from './server.js';
import { GEOMETRY, INTEGER, JSON_TEXT, jsonOf, PLAIN, plainOf, pointOf, TIME_TEXT } from './values.js';

const FETCH_BYTES = 4 * 1024 * 1024;
const MAX_FETCH_ROWS = 1000;

const quote = quoting('"');

const FLOAT: Reading = { toJson: (text) => plainOf(Number(text)) };
const AS_JSON: Reading = { select: (expression) => `to_json(${expression})`, toJson: jsonOf };

/** By the type's name. Every value arrives as text. */
const READINGS: Record<string, Reading> = {
  ...{ int2: INTEGER, int4: INTEGER, int8: INTEGER, float4: FLOAT, float8: FLOAT },
  ...{ date: TIME_TEXT, timestamp: TIME_TEXT, timestamptz: TIME_TEXT },
  ...{ json: JSON_TEXT, jsonb: JSON_TEXT, vector: JSON_TEXT, geometry: GEOMETRY, geography: GEOMETRY },
  bool: { toJson: (text) => text === 't' || text === 'true' },
  bytea: { toJson: (text) => Buffer.from(String(text).slice(2), 'hex').toString('base64') },
  money: { select: (expression) => `${expression}::numeric`, toJson: String },
  point: { toJson: (text) => pointOf(String(text).slice(1, -1).split(',').map(Number)) },
};

const COLUMNS = `
  SELECT a.attname, base.typname, base.typcategory, a.attnum = ANY (k.indkey)
  FROM pg_attribute a
  JOIN pg_type own ON own.oid = a.atttypid
  JOIN pg_type base ON base.oid = COALESCE(NULLIF(own.typbasetype, 0), own.oid)
  LEFT JOIN pg_index k ON k.indrelid = a.attrelid AND k.indisprimary
  WHERE a.attrelid = to_regclass($1) AND a.attnum > 0 AND NOT a.attisdropped
  ORDER BY a.attnum`;

export const connect: Connect = async (text, { baseFolder, timeoutMs }) => {
  const pairs = pairsOf(text);
  const { server, port = 5432, database: name, user, password, connectTimeoutMs } = loginOf(pairs);
  const [host, database] = [required(server, 'Host'), required(name ?? user, 'Database')];
  const tls = tlsOf(pairs, baseFolder);
  const searchPath = pairs.get('Search Path', 'currentSchema', 'schema');
  const options = pairs.get('Options');
  const enableChannelBinding = pairs.get('Channel Binding')?.toLowerCase() !== 'disable';
  pairs.refuseOthers([...CLIENT_SETTINGS, 'Client Encoding', 'Timezone', 'pgbouncer']);
  const { default: pg } = await optionalPackage('pg', 'PostgreSQL', import('pg'));

  async function open(security: Tls | undefined): Promise<Client> {
    const client = new pg.Client({
      ...{ host, port, database, user, password, options, enableChannelBinding },
      ssl: !!security && { ...security.options, ...(!security.checksHost && { checkServerIdentity: () => undefined }) },
      connectionTimeoutMillis: connectTimeoutMs,
      application_name: 'gristmill',
      keepAlive: true,
      types: { getTypeParser: () => String },
    });
    // The next statement fails in its turn.
    client.on('error', () => {});
    try {
      await client.connect();
      await begin(client, timeoutMs, searchPath);
      return client;
    } catch (error) {
      await client.end();
      if (security?.isOptional && messageOf(error).includes('does not support SSL')) return open(undefined);
      throw error;
    }
  }
  return databaseOn(await open(tls), `postgresql://${host}:${port}/${database}`);
};

/** The settings last for the transaction alone, so that none stays behind in a pooler. */
async function begin(client: Client, timeoutMs: number, searchPath: string | undefined): Promise<void> {
  await client.query(`
    BEGIN READ ONLY; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL bytea_output = 'hex';
    SET LOCAL client_encoding = 'UTF8'; SET LOCAL extra_float_digits = 3; SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = ${timeoutMs + 1000}`);
  if (searchPath) await client.query("SELECT set_config('search_path', $1, true)", [searchPath]);
}

function databaseOn(client: Client, address: string): Database {
  const query = async (text: string, values?: unknown[]): Promise<Row[]> =>
    (await client.query({ text, values, rowMode: 'array' })).rows;
  return {
    address,
    quote,
    placeholder: '$1',
    async findTable(names) {
      const exact = names.map(quote).join('.');
      // A table that was created without quotes has its name in lower case.
      for (const name of new Set([exact, exact.toLowerCase()])) {
        const columns = ((await query(COLUMNS, [name])) as string[][]).map(([column, type, category, isKey]) => ({
          ...readingOf(type, category),
          ...{ name: column, type, isKey: isKey === 't' },
        }));
        if (columns.length > 0) return { name, columns };
      }
      return undefined;
    },
    async *rows(sql, parameter) {
      await query(`DECLARE selected NO SCROLL CURSOR FOR ${sql}`, parameter === undefined ? [] : [parameter]);
      for (let count = 8; ; ) {
        const rows = await query(`FETCH ${count} FROM selected`);
        yield* rows;
        if (rows.length < count) break;
        const largest = Math.max(1, ...rows.map(sizeOf));
        count = Math.min(count * 4, MAX_FETCH_ROWS, Math.ceil(FETCH_BYTES / largest));
      }
      await query('CLOSE selected');
    },
    close: () => client.end(),
  };
}

function readingOf(type: string, category: string): Reading {
  if (Object.hasOwn(READINGS, type)) return READINGS[type];
  if (category !== 'A') return category === 'C' ? AS_JSON : PLAIN;
  // An array's type is named after its elements'.
  const { toJson, select } = readingOf(type.slice(1), '');
  if (select || !(type === '_numeric' || Object.hasOwn(READINGS, type.slice(1)))) return AS_JSON;
  const convert = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(convert) : value === null ? null : toJson(value);
  return { select: (expression) => `to_json(${expression}::text[])`, toJson: (text) => convert(jsonOf(text)) };
}
