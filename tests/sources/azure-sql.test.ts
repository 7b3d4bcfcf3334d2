// These show what is asked and what is made of the answers, through the real driver. No SQL Server runs the SQL.
import { expect, test } from 'vitest';
import { Project } from '../support/definitions.js';
import { type Answer, type Cell, startScriptedSqlServer } from './scripted-sql-server.js';
import { collect, highWaterMark, open, readRecords, sourceOf } from './support.js';

const TRACKING = {
  dataChangeDetectionPolicy: { '@odata.type': '#Microsoft.Azure.Search.SqlIntegratedChangeTrackingPolicy' },
};

/** The table's key is `Id`. `columns` are the types of the others, by name. */
async function table(columns: Record<string, string>, answer: Answer) {
  const described: Cell[][] = [['Id', 'int', 1], ...Object.entries(columns).map((column) => [...column, null])];
  const port = await startScriptedSqlServer((sql, parameter) => {
    if (!sql.includes('sys.columns')) return answer(sql, parameter);
    return parameter === '[dbo].[Hotel list]' ? described : [];
  });
  const connection = `Server=tcp:127.0.0.1,${port};Initial Catalog=travel;Persist Security Info=False;User ID=reader;Password={made;up};MultipleActiveResultSets=False;Trusted_Connection=False;Encrypt=False;Connection Timeout=30;`;
  return sourceOf('azuresql', connection, '[dbo].[Hotel list]');
}

test('change tracking brings updates and deletions, and all is read again once the history is gone', async () => {
  let state = {
    versions: [5n, 0n] as Cell[],
    rows: [
      [1, 'Alder'],
      [2, 'Birch'],
      [3, 'Cliff'],
    ] as Cell[][],
  };
  let asked = '';
  const source = await table({ Title: 'nvarchar' }, (sql) => {
    if (sql.includes('CURRENT_VERSION')) return [state.versions];
    asked = sql;
    return state.rows;
  });
  const project = await Project.open({ datasource: { ...source, ...TRACKING }, fields: { title: 'Edm.String' } });
  expect(await project.run()).toMatchObject({ errors: [], added: 3 });

  state = {
    versions: [7n, 0n],
    rows: [
      [1, 'Aspen', 0],
      [2, null, 1],
    ],
  };
  expect(await project.run()).toMatchObject({ modified: 1, deleted: 1, unchanged: 1 });
  expect(asked).toBe(
    'SELECT c.[Id], t.[Title], CASE WHEN t.[Id] IS NULL THEN 1 ELSE 0 END FROM CHANGETABLE(CHANGES [dbo].[Hotel list], 5) AS c ' +
      'LEFT JOIN [dbo].[Hotel list] AS t ON t.[Id] = c.[Id] ORDER BY t.[Id]',
  );

  state = { versions: [20n, 8n], rows: [[1, 'Aspen']] };
  expect(await project.run()).toMatchObject({ unchanged: 1, deleted: 1 });
  expect(asked).not.toContain('CHANGETABLE');

  state = { versions: [20n, null], rows: [] };
  expect((await project.run()).errors[0].message).toContain('change tracking is off for [dbo].[Hotel list]');
});

test('a rowversion mark is the lowest version that may still be committed', async () => {
  let asked: unknown[] = [];
  const source = await table({ Version: 'timestamp' }, (sql, parameter) => {
    asked = [sql, parameter];
    return sql.includes('MIN_ACTIVE_ROWVERSION') ? [[9007199254740993n]] : [];
  });
  const tracked = { ...source, ...highWaterMark('version') };
  const { mark } = await readRecords(tracked);
  await readRecords(tracked, mark, { configuration: { disableOrderByHighWaterMarkColumn: true } });
  expect(asked).toEqual([
    expect.stringMatching(/\[Version\] >= CONVERT\(binary\(8\), CONVERT\(bigint, @value\)\) OR t.\[Version\] IS NULL$/),
    '9007199254740993',
  ]);
});

test('values reach JSON whole', async () => {
  const columns = { Big: 'bigint', Rate: 'decimal', At: 'datetime2', Place: 'geography' };
  const place = '{"type":"Point","coordinates":[-1.2210000000000000e+002,4.7500000000000000e+001]}';
  const source = await table(columns, () => [[1, 9223372036854775807n, '12.50', '2024-02-29T23:30:00.1234567', place]]);
  expect((await readRecords(source)).values).toEqual([
    {
      Id: 1,
      Big: '9223372036854775807',
      Rate: '12.50',
      At: '2024-02-29T23:30:00.1234567Z',
      Place: { type: 'Point', coordinates: [-122.1, 47.5] },
    },
  ]);
});

test('a long result arrives whole, and can be abandoned', async () => {
  const source = await table({}, () => Array.from({ length: 3500 }, (_, id) => [id]));
  const batches = await collect((await open(source)).read(undefined).batches);
  expect(batches.map(({ length }) => length)).toEqual([1000, 1000, 1000, 500]);
  const abandoned = await open(source);
  for await (const _ of abandoned.read(undefined).batches) break;
  await abandoned.close();
});

test('names a missing table, and a way to log in that is not supported', async () => {
  const source = await table({}, () => []);
  await expect(open({ ...source, container: { name: 'other' } })).rejects.toThrow('has no table or view "other"');
  const connection = source.credentials.connectionString!.replace(
    'Trusted_Connection=False',
    'Integrated Security=SSPI',
  );
  await expect(open(sourceOf('azuresql', connection, 't'))).rejects.toThrow('Windows authentication');
});
