import { afterAll, beforeAll, expect, test } from 'vitest';
import { highWaterMark, readRecords, sourceOf } from '../sources/support.js';
import { startMariaDb, type TestServerDatabase } from './databases.js';
import { serverSuite } from './server-suite.js';

let database: TestServerDatabase;
beforeAll(async () => {
  database = await startMariaDb();
});
afterAll(() => database?.stop());

serverSuite(() => database, startMariaDb);

test('values reach JSON whole and in UTC, the same on a first read and a later one', async () => {
  await database.execute(`CREATE TABLE kinds (id int PRIMARY KEY, big bigint unsigned, exact decimal(30,2), single float, twice double,
      zoned timestamp(6), naive datetime, day date, never datetime, span time(3), year year, bytes blob, flag boolean, one bit(1), bits bit(64),
      doc json, place point, words text, choice enum('a', 'b'));
    INSERT INTO kinds VALUES (1, 18446744073709551615, 12345678901234567890.10, 0.1, 0.1, '2024-03-01 08:30:00.000001',
      '2024-03-01 00:00:00', '2024-02-29', '0000-00-00 00:00:00', '100:30:00', 2024, x'00ff', true, b'1', 18446744073709551615,
      '{"n": [12345678901234567890]}', POINT(-122.1, 47.6), '日本 🏨', 'b')`);
  const source = { ...sourceOf('mysql', database.connectionString, '`hotels`.kinds'), ...highWaterMark('zoned') };
  const first = await readRecords(source);
  expect(first.values).toEqual([
    {
      ...{ id: 1, big: '18446744073709551615', exact: '12345678901234567890.10', single: 0.1, twice: 0.1 },
      ...{ zoned: '2024-02-29T23:30:00.000001Z', naive: '2024-03-01T00:00:00Z', day: '2024-02-29T00:00:00Z' },
      ...{ never: null, span: '100:30:00.000', year: 2024, bytes: 'AP8=', flag: true, one: true },
      ...{ bits: '18446744073709551615', doc: { n: ['12345678901234567890'] }, words: '日本 🏨', choice: 'b' },
      place: { type: 'Point', coordinates: [-122.1, 47.6] },
    },
  ]);
  expect(await readRecords(source, first.mark)).toMatchObject({ complete: false, values: first.values });
});
