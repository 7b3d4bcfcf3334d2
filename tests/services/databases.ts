// Database servers with a database `hotels` and a read-only user. Their time zone is not UTC, on purpose.
import { execFileSync } from 'node:child_process';
import { chownSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { makeCertificate } from '../sources/support.js';
import type { TestDatabase } from '../sources/table-suite.js';
import { freePort, TestServer } from '../support/servers.js';

const NOBODY = 65534;
export const PASSWORD = 'made;up p@ss/#';

export interface TestServerDatabase extends TestDatabase {
  port: number;
  certificate: string;
  /** An expression that takes seconds. */
  sleep: string;
  /** A query for a million rows with an `id`. */
  million: string;
  disconnectReaders(): Promise<unknown>;
  stop(): Promise<void>;
}

export function adoString(port: number, rest = ''): string {
  return `Server=127.0.0.1; Port=${port}; Database=hotels; Uid=reader; Pwd="${PASSWORD}"; ${rest}`;
}

export async function startPostgres(hasTls = true): Promise<TestServerDatabase> {
  const server = new TestServer('SIGQUIT');
  const bin = `/usr/lib/postgresql/${Math.max(...readdirSync('/usr/lib/postgresql').map(Number))}/bin`;
  const { cert, key } = makeCertificate(server.folder, 'DNS:localhost');
  const options = unprivileged(server.folder);
  const creation = '-D data -U admin -E UTF8 --locale=C --no-sync --auth-local=trust --auth-host=scram-sha-256';
  execFileSync(`${bin}/initdb`, creation.split(' '), options);
  const port = await freePort();
  const network = ['listen_addresses=127.0.0.1', `ssl=${hasTls}`, `ssl_cert_file=${cert}`, `ssl_key_file=${key}`];
  const settings = [...network, 'fsync=off', 'TimeZone=Asia/Tokyo', 'DateStyle=German'].flatMap((one) => ['-c', one]);
  const args = ['-D', 'data', '-p', `${port}`, '-k', server.folder, ...settings];
  await server.start(`${bin}/postgres`, args, /ready to accept connections/, options);
  execFileSync(`${bin}/createdb`, ['-h', server.folder, '-p', `${port}`, '-U', 'admin', 'hotels']);
  const admin = new pg.Client({ host: server.folder, port, user: 'admin', database: 'hotels' });
  await admin.connect();
  await admin.query(`CREATE USER reader PASSWORD '${PASSWORD}'; GRANT pg_read_all_data TO reader`);
  return {
    ...{ type: 'postgresql', port, connectionString: adoString(port), certificate: cert, timeType: 'timestamptz' },
    sleep: 'pg_sleep(20)::text',
    million: 'SELECT generate_series(1, 1000000) AS id',
    execute: (sql) => admin.query(sql),
    disconnectReaders: () =>
      admin.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reader'"),
    stop: () => admin.end().finally(() => server.stop()),
  };
}

export async function startMariaDb(hasTls = true): Promise<TestServerDatabase> {
  const server = new TestServer();
  const { cert, key } = makeCertificate(server.folder, 'DNS:localhost');
  const options = { ...unprivileged(server.folder), env: { PATH: `${process.env.PATH}:/usr/sbin` } };
  const shared = ['--no-defaults', `--datadir=${join(server.folder, 'data')}`, '--innodb-log-file-size=8M'];
  const creation = ['--auth-root-authentication-method=normal', '--skip-test-db', '--skip-name-resolve'];
  execFileSync('mariadb-install-db', [...shared, ...creation], options);
  const [port, socketPath] = [await freePort(), join(server.folder, 'socket')];
  const network = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socketPath}`, '--skip-name-resolve'];
  const tls = hasTls ? [`--ssl-cert=${cert}`, `--ssl-key=${key}`] : ['--skip-ssl'];
  const settings = ['--default-time-zone=+09:00', '--character-set-server=utf8mb4'];
  await server.start('mariadbd', [...shared, ...network, ...tls, ...settings], /ready for connections/, options);
  const admin = await createConnection({ socketPath, user: 'root', multipleStatements: true });
  await admin.query(`CREATE DATABASE hotels; USE hotels; SET sql_mode = 'ANSI_QUOTES';
    CREATE USER reader IDENTIFIED BY '${PASSWORD}'; GRANT SELECT ON hotels.* TO reader`);
  return {
    ...{ type: 'mysql', port, connectionString: adoString(port, 'SslMode=Preferred;'), certificate: cert },
    timeType: 'datetime(6)',
    sleep: 'SLEEP(20)',
    million: "SELECT seq AS id, REPEAT('x', 100) AS filler FROM seq_1_to_1000000",
    execute: (sql) => admin.query(sql),
    disconnectReaders: () => admin.query('KILL USER reader'),
    stop: () => admin.end().finally(() => server.stop()),
  };
}

/** Database servers refuse to run as root. Gives the options that start a process which may write to `folder`. */
function unprivileged(folder: string): { cwd: string; uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return { cwd: folder };
  for (const name of ['.', ...readdirSync(folder)]) chownSync(join(folder, name), NOBODY, NOBODY);
  return { cwd: folder, uid: NOBODY, gid: NOBODY };
}
