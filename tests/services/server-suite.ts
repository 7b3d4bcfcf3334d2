// What holds for the databases that have a server.
import { expect, onTestFinished, test } from 'vitest';
import { highWaterMark, open, readRecords, sourceOf } from '../sources/support.js';
import { tableSuite } from '../sources/table-suite.js';
import { Project } from '../support/definitions.js';
import { freePort } from '../support/servers.js';
import { adoString, PASSWORD, type TestServerDatabase } from './databases.js';

export function serverSuite(
  database: () => TestServerDatabase,
  start: (hasTls: boolean) => Promise<TestServerDatabase>,
): void {
  tableSuite(database);
  const table = (name: string, connection = database().connectionString) => sourceOf(database().type, connection, name);

  test('connects by URL, and checks a certificate when asked to', async () => {
    const { type, port, certificate, execute } = database();
    await execute('CREATE TABLE one AS SELECT 1 AS id');
    const url = `${type}://reader:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/hotels`;
    for (const connection of [
      url,
      `${url}?sslmode=require`,
      adoString(port, 'SslMode=Disable'),
      adoString(port, `SslMode=VerifyFull;SslCa=${certificate}`).replace('127.0.0.1', 'localhost'),
      adoString(port, `SslMode=VerifyCA;SslCa=${certificate}`),
    ])
      expect((await readRecords(table('one', connection))).values).toEqual([{ id: 1 }]);
    await expect(open(table('one', `${url}?sslmode=verify-ca`))).rejects.toThrow(/self.signed/);
    const byAddress = adoString(port, `SslMode=VerifyFull;SslCa=${certificate}`);
    await expect(open(table('one', byAddress))).rejects.toThrow(/does not match|must name its server/);
  });

  test('a server without TLS is used unless TLS is required', async () => {
    const plain = await start(false);
    onTestFinished(() => plain.stop());
    await plain.execute('CREATE TABLE one AS SELECT 1 AS id');
    expect((await readRecords(table('one', plain.connectionString))).values).toEqual([{ id: 1 }]);
    await expect(open(table('one', adoString(plain.port, 'SslMode=Require')))).rejects.toThrow('does not support');
  });

  test('a refused login or a closed port fails the job, and shows no password', async () => {
    const wrong = adoString(database().port).replace(PASSWORD, 'wrong-secret');
    for (const [connection, cause] of [
      [wrong, /authentication failed|Access denied/],
      [adoString(await freePort()), /ECONNREFUSED/],
    ] as const) {
      const report = await (await Project.open({ datasource: table('one', connection) })).run();
      expect(report.status).toBe('failed');
      expect(report.errors[0].message).toMatch(cause);
      expect(JSON.stringify(report)).not.toMatch(/wrong-secret|p@ss/);
    }
  });

  test('a time that is committed late is found, even beside a row dated far ahead', async () => {
    const { execute, timeType } = database();
    await execute(`CREATE TABLE times (id integer PRIMARY KEY, changed ${timeType});
      INSERT INTO times VALUES (1, '2020-01-01 10:00:00'), (2, '2020-01-01 12:00:00'), (9, '2999-01-01 00:00:00')`);
    const source = { ...table('times'), ...highWaterMark('changed') };
    const { mark } = await readRecords(source);
    await execute("INSERT INTO times VALUES (3, '2020-01-01 11:50:00')");
    expect((await readRecords(source, mark)).values.map(({ id }) => id)).toEqual([2, 3, 9]);
  });

  test('queryTimeout ends a slow query, and no row counts as gone', async () => {
    const { execute, sleep } = database();
    await execute("CREATE VIEW slow AS SELECT 1 AS id, 'quick' AS nap");
    const project = await Project.open({
      datasource: table('slow'),
      configuration: { queryTimeout: '00:00:02' },
    });
    expect(await project.run()).toMatchObject({ added: 1 });
    await execute(`DROP VIEW slow; CREATE VIEW slow AS SELECT 2 AS id, ${sleep} AS nap`);
    const { errors, orphans } = await project.run();
    expect(errors[0].message).toContain('no answer within 2 s, which queryTimeout raises');
    expect(orphans).toBe(0);
  });

  test('a connection that breaks in the middle of a read is an error, not the end of the table', async () => {
    const { execute, million, disconnectReaders } = database();
    await execute(`CREATE VIEW endless AS ${million}`);
    const read = (await open(table('endless'))).read(undefined);
    let count = 0;
    const reading = async () => {
      for await (const _ of read.batches) if (count++ === 0) await disconnectReaders();
    };
    await expect(reading()).rejects.toMatchObject({ code: 'unavailable' });
    expect(read.outcome().complete).toBe(false);
  });
}
