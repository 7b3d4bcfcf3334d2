import { afterAll, beforeAll, expect, test } from 'vitest';
import { readRecords, sourceOf } from '../sources/support.js';
import { adoString, PASSWORD, startPostgres, type TestServerDatabase } from './databases.js';
import { serverSuite } from './server-suite.js';

let database: TestServerDatabase;
beforeAll(async () => {
  database = await startPostgres();
});
afterAll(() => database?.stop());

serverSuite(() => database, startPostgres);

test('values reach JSON whole and in UTC', async () => {
  await database.execute(`CREATE SCHEMA "Sales"; CREATE DOMAIN stars AS smallint; CREATE TYPE pair AS (a int, b text);
    CREATE TABLE "Sales"."Kinds" AS SELECT 9223372036854775807 AS big, 5::bigint AS small, 4::stars AS stars,
      12345678901234567890.10 AS exact, 1234.5::money AS price, 0.1::real AS real, '-Infinity'::float8 AS low,
      '2024-03-01 08:30:00.000001+09'::timestamptz AS zoned, '2024-03-01 08:30'::timestamp AS naive, '2024-02-29'::date AS day,
      '\\x00ff'::bytea AS bytes, true AS flag, '{"n": [12345678901234567890]}'::jsonb AS doc, point(-122.1, 47.6) AS place,
      ARRAY['a,b', NULL, '日本'] AS tags, ARRAY[1.10] AS prices, ARRAY[[1], [9007199254740993]] AS grid, ARRAY[false] AS flags,
      ARRAY['2024-03-01 09:00+09'::timestamptz] AS times, (1, 'x')::pair AS pair, NULL::int AS nothing`);
  const connection = `host=127.0.0.1 port=${database.port} dbname=hotels user=reader password='${PASSWORD}'`;
  expect((await readRecords(sourceOf('postgresql', connection, 'Sales.Kinds'))).values).toEqual([
    {
      ...{ big: '9223372036854775807', small: 5, stars: 4, exact: '12345678901234567890.10', price: '1234.50' },
      ...{ real: 0.1, low: '-INF', zoned: '2024-02-29T23:30:00.000001Z', naive: '2024-03-01T08:30:00Z' },
      ...{ day: '2024-02-29T00:00:00Z', bytes: 'AP8=', flag: true, doc: { n: ['12345678901234567890'] } },
      ...{ place: { type: 'Point', coordinates: [-122.1, 47.6] }, tags: ['a,b', null, '日本'], prices: ['1.10'] },
      ...{ grid: [[1], ['9007199254740993']], flags: [false], times: ['2024-03-01T00:00:00Z'] },
      ...{ pair: { a: 1, b: 'x' }, nothing: null },
    },
  ]);
});

test('finds a table that was created without quotes, on the search path', async () => {
  await database.execute('CREATE SCHEMA annex; CREATE TABLE annex.Rooms AS SELECT 1 AS id');
  const source = sourceOf('postgresql', adoString(database.port, 'Search Path=annex'), 'Rooms');
  expect((await readRecords(source)).values).toEqual([{ id: 1 }]);
});
