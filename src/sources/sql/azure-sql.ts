import { Readable } from 'node:stream';
import type * as Tedious from 'tedious';
import { azureCredentialOf } from '../azure/identity.js';
import { type ConnectionString, connectionError } from '../connection-string.js';
import { optionalPackage } from '../optional-package.js';
import { allRows, type Connect, type ConnectSettings, type Database, type Reading } from './database.js';
import { quoting } from './names.js';
import { CLIENT_SETTINGS, type Login, loginOf, pairsOf, required } from './server.js';
import { INTEGER, JSON_TEXT, PLAIN, TIME_TEXT } from './values.js';

const quote = quoting('[', ']');

// The driver rounds decimals to doubles and times to milliseconds, so the server turns both into text.
const DECIMAL: Reading = { select: (value) => `CONVERT(varchar(50), ${value})`, toJson: String };
const MONEY: Reading = { select: (value) => `CONVERT(varchar(50), ${value}, 2)`, toJson: String };
const TIME: Reading = { ...TIME_TEXT, select: (value) => `CONVERT(varchar(40), ${value}, 126)` };
const BINARY: Reading = { ...PLAIN, markKind: 'rowversion' };
const asText = (value: string): string => `CONVERT(nvarchar(max), ${value})`;

const READINGS: Record<string, Reading> = {
  ...{ bigint: INTEGER, decimal: DECIMAL, numeric: DECIMAL, money: MONEY, smallmoney: MONEY },
  ...{ date: TIME, datetime: TIME, datetime2: TIME, smalldatetime: TIME },
  ...{ timestamp: BINARY, binary: BINARY, varbinary: BINARY },
  ...{ json: { ...JSON_TEXT, select: asText }, vector: { ...JSON_TEXT, select: asText } },
  ...{ hierarchyid: { ...PLAIN, select: asText }, geometry: { ...PLAIN, select: asText } },
  datetimeoffset: {
    ...TIME,
    select: (value) => `CONVERT(varchar(40), CONVERT(datetime2, SWITCHOFFSET(${value}, 0)), 126)`,
  },
  time: { ...PLAIN, select: asText },
  uniqueidentifier: { toJson: (value) => String(value).toLowerCase() },
  geography: {
    // Any other shape has no longitude, and is given as well-known text.
    select: (value) =>
      `COALESCE('{"type":"Point","coordinates":[' + CONVERT(varchar(30), ${value}.Long, 3) + ',' + ` +
      `CONVERT(varchar(30), ${value}.Lat, 3) + ']}', '"' + ${value}.ToString() + '"')`,
    toJson: JSON_TEXT.toJson,
  },
};

/** A type that a user named has an id above 256. */
const COLUMNS = `
  SELECT c.name, TYPE_NAME(CASE WHEN c.user_type_id > 256 THEN c.system_type_id ELSE c.user_type_id END), k.key_ordinal
  FROM sys.columns AS c
  LEFT JOIN sys.indexes AS i ON i.object_id = c.object_id AND i.is_primary_key = 1
  LEFT JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.column_id = c.column_id
  WHERE c.object_id = OBJECT_ID(@value)
  ORDER BY c.column_id`;

export const connect: Connect = async (text, settings) => {
  const pairs = pairsOf(text);
  const login = loginOf(pairs);
  const resource = pairs.get('ResourceId')?.match(/\/servers\/([\w-]+)/i)?.[1];
  const address = required(login.server ?? (resource && `${resource}.database.windows.net`), 'Server');
  const [host, instanceName] = address.split('\\');
  const server = /^(\.|\(local\))$/i.test(host) ? 'localhost' : host;
  const database = required(login.database, 'Database');
  const encryption = pairs.get('Encrypt')?.toLowerCase() ?? 'true';
  const options = {
    database,
    ...(instanceName && !login.port ? { instanceName } : { port: login.port ?? 1433 }),
    encrypt: encryption === 'strict' ? encryption : !/^(false|no|optional)$/.test(encryption),
    trustServerCertificate: pairs.flag('TrustServerCertificate') ?? false,
    serverName: pairs.get('HostNameInCertificate'),
    readOnlyIntent: pairs.get('ApplicationIntent')?.toLowerCase() === 'readonly',
    multiSubnetFailover: pairs.flag('MultiSubnetFailover') ?? false,
    connectTimeout: login.connectTimeoutMs,
    requestTimeout: 0,
    appName: 'gristmill',
  };
  const usesIdentity = namesIdentity(pairs);
  pairs.refuseOthers(CLIENT_SETTINGS);
  const tedious = await optionalPackage('tedious', 'Azure SQL', import('tedious'));
  const authentication = await authenticationOf(login, usesIdentity, settings);
  const connection = new tedious.Connection({ server, authentication, options });
  // The next statement fails in its turn.
  connection.on('error', () => {});
  await new Promise<void>((resolve, reject) => connection.connect((error) => (error ? reject(error) : resolve())));
  return databaseOn(tedious, connection, `sqlserver://${address}:${login.port ?? 1433}/${database}`);
};

function namesIdentity(pairs: ConnectionString): boolean {
  if (/^(true|yes|sspi)$/i.test(pairs.get('Integrated Security', 'Trusted_Connection') ?? ''))
    throw connectionError('asks for Windows authentication, which is not supported: give a User ID and Password');
  const method = pairs.get('Authentication')?.replaceAll(' ', '') ?? 'SqlPassword';
  if (/^SqlPassword$/i.test(method)) return pairs.get('ResourceId') !== undefined;
  if (/^ActiveDirectory(Default|ManagedIdentity|MSI)$/i.test(method)) return true;
  throw connectionError(
    'must have Sql Password, Active Directory Default or Active Directory Managed Identity for Authentication',
  );
}

async function authenticationOf(
  { user, password }: Login,
  usesIdentity: boolean,
  settings: ConnectSettings,
): Promise<Tedious.ConnectionAuthentication> {
  if (!usesIdentity) return { type: 'default', options: { userName: required(user, 'User ID'), password } };
  if (user) throw connectionError('has a User ID beside an identity: choose the identity with AZURE_CLIENT_ID');
  return { type: 'token-credential', options: { credential: await azureCredentialOf(settings) } };
}

function databaseOn({ Request, TYPES }: typeof Tedious, connection: Tedious.Connection, address: string): Database {
  const database: Database = {
    address,
    quote,
    placeholder: '@value',
    async findTable(names) {
      const name = names.map(quote).join('.');
      const columns = (await allRows(database.rows(COLUMNS, name))).map(([column, type, keyOrdinal]) => ({
        ...(READINGS[String(type)] ?? PLAIN),
        ...{ name: String(column), type: String(type), isKey: Number(keyOrdinal) > 0 },
      }));
      return columns.length > 0 ? { name, columns } : undefined;
    },
    rows(sql, parameter) {
      const rows = new Readable({ objectMode: true, read: () => request.resume() });
      const request = new Request(sql, (error) => (error ? rows.destroy(error) : rows.push(null)));
      // Closing the connection fails a statement that nobody reads any more.
      rows.on('error', () => {});
      if (parameter !== undefined) request.addParameter('value', TYPES.NVarChar, String(parameter));
      request.on('row', (columns: { value: unknown }[]) => {
        if (!rows.push(columns.map(({ value }) => value))) request.pause();
      });
      connection.execSql(request);
      return rows;
    },
    close: async () => connection.close(),
  };
  return database;
}
