import { isIP } from 'node:net';
import type { Connection, FieldPacket } from 'mysql2';
import { hasCode } from '../../definitions/errors.js';
import { connectionError } from '../connection-string.js';
import { optionalPackage } from '../optional-package.js';
import { allRows, type Connect, type Database, type Reading } from './database.js';
import { quoting } from './names.js';
import { CLIENT_SETTINGS, loginOf, pairsOf, required, type Tls, tlsOf } from './server.js';
import { flagOf, GEOMETRY, INTEGER, integerOf, JSON_TEXT, PLAIN, TIME_TEXT } from './values.js';

/** The server drops a client that stops reading for longer, as this one does while skills work. */
const WRITE_TIMEOUT_SECONDS = 86_400;
const IGNORED_SETTINGS = ['CharSet', 'Character Set', 'AllowPublicKeyRetrieval', 'Allow User Variables'];
const DATE_SETTINGS = ['Convert Zero Datetime', 'Allow Zero Datetime', 'serverTimezone', 'parseTime'];

const quote = quoting('`');

export const connect: Connect = async (text, { baseFolder }) => {
  const pairs = pairsOf(text);
  const { server, port = 3306, database: name, user, password, connectTimeoutMs } = loginOf(pairs);
  const [host, database] = [required(server, 'Server'), required(name, 'Database')];
  const tls = tlsOf(pairs, baseFolder);
  // The driver would check the certificate against the name localhost.
  if (tls?.checksHost && isIP(host))
    throw connectionError('must name its server, not give an IP address, to check a certificate in full');
  const tinyIsBoolean = pairs.flag('Treat Tiny As Boolean') ?? true;
  pairs.refuseOthers([...CLIENT_SETTINGS, ...IGNORED_SETTINGS, ...DATE_SETTINGS]);
  const { default: mysql } = await optionalPackage('mysql2', 'MySQL', import('mysql2'));

  async function open(security: Tls | undefined): Promise<Connection> {
    const connection = mysql.createConnection({
      ...{ host, port, database, user, password, connectTimeout: connectTimeoutMs },
      ...{ rowsAsArray: true, dateStrings: true, jsonStrings: true, supportBigNumbers: true, bigNumberStrings: true },
      ssl: security && { ...security.options, verifyIdentity: security.checksHost },
      charset: 'utf8mb4',
      flags: ['-LOCAL_FILES'],
    });
    // The next statement fails in its turn.
    connection.on('error', () => {});
    try {
      await connection.promise().query(`SET time_zone = '+00:00', net_write_timeout = ${WRITE_TIMEOUT_SECONDS}`);
      return connection;
    } catch (error) {
      connection.destroy();
      if (security?.isOptional && hasCode(error, 'HANDSHAKE_NO_SSL_SUPPORT')) return open(undefined);
      throw error;
    }
  }
  return databaseOn(await open(tls), `mysql://${host}:${port}/${database}`, tinyIsBoolean);
};

function databaseOn(connection: Connection, address: string, tinyIsBoolean: boolean): Database {
  const database: Database = {
    address,
    quote,
    placeholder: '?',
    async findTable(names) {
      const name = names.map(quote).join('.');
      try {
        const described = (await allRows(database.rows(`SHOW COLUMNS FROM ${name}`))).map((row) => row.map(String));
        // MariaDB shows a JSON column as text, and tells it apart only in a result.
        const [, fields] = await connection.promise().query(`SELECT * FROM ${name} LIMIT 0`);
        const isJson = (column: string): boolean =>
          fields.some((field: FieldPacket) => field.name === column && field.extendedFormat === 'json');
        const columns = described.map(([column, type, , key]) => ({
          ...readingOf(isJson(column) ? 'json' : type, tinyIsBoolean),
          ...{ name: column, type, isKey: key === 'PRI' },
        }));
        return { name, columns };
      } catch (error) {
        if (hasCode(error, 'ER_NO_SUCH_TABLE')) return undefined;
        throw error;
      }
    },
    async *rows(sql, parameter) {
      // A prepared statement, since the driver would take a ? in a quoted name for a parameter.
      const statement = parameter === undefined ? connection.query(sql) : connection.execute(sql, [String(parameter)]);
      const rows = statement.stream({ highWaterMark: 16 });
      const fail = (error: Error): void => void rows.destroy(error);
      connection.once('error', fail);
      yield* rows;
      connection.off('error', fail);
    },
    close: async () => connection.destroy(),
  };
  return database;
}

function readingOf(type: string, tinyIsBoolean: boolean): Reading {
  if (/^tinyint\(1\)/.test(type) && tinyIsBoolean) return { toJson: flagOf };
  if (/^bit\b/.test(type)) {
    const toJson = type === 'bit(1)' ? (value: unknown) => Number(value) === 1 : integerOf;
    return { select: (expression) => `CAST(${expression} AS UNSIGNED)`, toJson };
  }
  if (/^bigint\b/.test(type)) return INTEGER;
  // Without a parameter it arrives as text, and with one as 32 bits: as text, a row reads the same both ways.
  if (/^float\b/.test(type)) return { select: (expression) => `CAST(${expression} AS CHAR)`, toJson: Number };
  if (/^(date|datetime|timestamp)\b/.test(type)) return TIME_TEXT;
  if (/^time\b/.test(type)) return { select: (expression) => `CAST(${expression} AS CHAR)`, toJson: String };
  if (/^(geom\w+|(multi)?(point|linestring|polygon))\b/.test(type)) return GEOMETRY;
  return type === 'json' ? JSON_TEXT : PLAIN;
}
