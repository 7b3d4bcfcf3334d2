// The connection strings of database servers.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ConnectionString, connectionError } from '../connection-string.js';

/** They tune a client's pool or its own types, and one short connection has no use for them. */
export const CLIENT_SETTINGS = [
  ...['Pooling', 'Min Pool Size', 'Max Pool Size', 'Minimum Pool Size', 'Maximum Pool Size', 'Connection Lifetime'],
  ...['Persist Security Info', 'MultipleActiveResultSets', 'Application Name', 'App', 'Include Error Detail'],
  ...['Command Timeout', 'Default Command Timeout', 'Keepalive', 'ConnectRetryCount', 'ConnectRetryInterval'],
];

export interface Login {
  server: string | undefined;
  port: number | undefined;
  database: string | undefined;
  user: string | undefined;
  password: string | undefined;
  connectTimeoutMs: number;
}

/** From `Name=value;…`, a URL, or libpq's `name=value …`. */
export function pairsOf(text: string): ConnectionString {
  if (/^(jdbc:)?[\w+]+:\/\//i.test(text)) return pairsOfUrl(text.replace(/^jdbc:/i, ''));
  const spaced = [...text.matchAll(/([a-z_]+)=(?:'((?:[^'\\]|\\.)*)'|([^\s;]*))(?:\s+|$)/gy)];
  if (spaced.length < 2 || spaced.map(([pair]) => pair).join('') !== text) return new ConnectionString(text);
  return ConnectionString.of(spaced.map(([, name, quoted, bare]) => [name, (quoted ?? bare).replace(/\\(.)/g, '$1')]));
}

function pairsOfUrl(text: string): ConnectionString {
  try {
    const { hostname, port, pathname, username, password, searchParams, hash } = new URL(text);
    // Either is the rest of a password that was cut short.
    if (hash || pathname.includes('@')) throw new Error();
    const parts = { server: hostname.replace(/^\[|\]$/g, ''), port, database: pathname.slice(1), username, password };
    const decoded = Object.entries(parts).map(([name, value]) => [name, decodeURIComponent(value)] as const);
    return ConnectionString.of([...decoded, ...searchParams]);
  } catch {
    throw connectionError('is not a valid URL. Percent-encode any of # / ? % in its password');
  }
}

export function loginOf(pairs: ConnectionString): Login {
  const address = pairs.get('Host', 'Server', 'Data Source', 'Address', 'Addr')?.replace(/^tcp:/i, '');
  const [, server = address, attachedPort] = address?.match(/^([^,:]+)[,:]\s*(\d+)$/) ?? [];
  const port = pairs.get('Port') ?? attachedPort;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65536))
    throw connectionError('must have a number below 65536 for Port');
  const timeout = Number(pairs.get('Connection Timeout', 'Connect Timeout', 'Timeout') ?? 30);
  if (!(timeout >= 0)) throw connectionError('must have a number of seconds for Connection Timeout');
  return {
    server,
    port: port === undefined ? undefined : Number(port),
    database: pairs.get('Database', 'Initial Catalog', 'DbName'),
    user: pairs.get('User ID', 'Uid', 'User', 'Username'),
    password: pairs.get('Password', 'Pwd'),
    connectTimeoutMs: Math.min(timeout || 86_400, 86_400) * 1000,
  };
}

export function required(value: string | undefined, setting: string): string {
  if (value === undefined) throw connectionError(`has no ${setting}`);
  return value;
}

export interface Tls {
  /** A server without TLS is accepted. */
  isOptional: boolean;
  checksHost: boolean;
  options: { rejectUnauthorized: boolean; ca?: Buffer; cert?: Buffer; key?: Buffer };
}

/** `SslMode`, as the clients of PostgreSQL and MySQL have it. Undefined if TLS is off. */
export function tlsOf(pairs: ConnectionString, baseFolder: string): Tls | undefined {
  const [ca, cert, key] = [
    pairs.get('SslRootCert', 'Root Certificate', 'SslCa', 'CACertificateFile'),
    pairs.get('SslCert', 'SSL Certificate'),
    pairs.get('SslKey'),
  ].map((file) => (file && file !== 'system' ? readFileSync(resolve(baseFolder, file)) : undefined));
  const trusts = pairs.flag('Trust Server Certificate');
  const wanted = pairs.flag('Ssl', 'UseSsl');
  const implied = wanted === false ? 'disable' : wanted || ca ? 'verifyfull' : 'prefer';
  const mode = (pairs.get('SslMode') ?? implied).replace(/[\s_-]/g, '').toLowerCase();
  if (/^(disabled?|none)$/.test(mode)) return undefined;
  const isOptional = /^(allow|prefer|preferred)$/.test(mode);
  const checksHost = /^verify(full|identity)$/.test(mode);
  if (!isOptional && !checksHost && !/^(required?|verifyca)$/.test(mode))
    throw connectionError('must have Disable, Prefer, Require, VerifyCA or VerifyFull for SslMode');
  const rejectUnauthorized = mode.startsWith('verify') || ca !== undefined || trusts === false;
  return { isOptional, checksHost, options: { rejectUnauthorized, ca, cert, key } };
}
