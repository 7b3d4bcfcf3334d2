import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterAll, expect, test } from 'vitest';
import { open, readRecords, sourceOf } from './support.js';
import { tableSuite } from './table-suite.js';

const folder = mkdtempSync(join(tmpdir(), 'gristmill-sqlite-'));
const file = join(folder, 'hotel data.db');
const database = new Sqlite(file);
afterAll(() => {
  database.close();
  rmSync(folder, { recursive: true });
});

tableSuite(() => ({
  type: 'sqlite',
  connectionString: file,
  timeType: 'datetime',
  execute: async (sql) => database.exec(sql),
}));

test('values reach JSON whole, whatever their column declares', async () => {
  database.exec(`CREATE TABLE kinds (big integer, real real, bytes blob, flag boolean, at datetime, doc json);
    INSERT INTO kinds VALUES (9223372036854775807, 9e999, x'00ff', 1, '2024-02-29 23:30:00', '{"n":12345678901234567890}'),
      (-1, 0.1, NULL, 'perhaps', 'soon', '{broken')`);
  expect((await readRecords(sourceOf('sqlite', file, 'main.kinds'))).values).toEqual([
    {
      big: '9223372036854775807',
      real: 'INF',
      bytes: 'AP8=',
      flag: true,
      at: '2024-02-29T23:30:00Z',
      doc: { n: '12345678901234567890' },
    },
    { big: -1, real: 0.1, bytes: null, flag: 'perhaps', at: 'soon', doc: '{broken' },
  ]);
});

test.each([
  'hotel data.db',
  'Data Source=hotel data.db;Mode=ReadOnly',
  'file:hotel%20data.db?mode=ro',
  `sqlite://${file}`,
])('finds the file from the definitions as %s', async (connection) => {
  database.exec('CREATE TABLE IF NOT EXISTS one AS SELECT 1 AS id');
  const { values } = await readRecords(sourceOf('sqlite', connection, 'one'), undefined, { baseFolder: folder });
  expect(values).toEqual([{ id: 1 }]);
});

test('a missing file is named, and not created', async () => {
  const missing = join(folder, 'missing.db');
  await expect(open(sourceOf('sqlite', missing, 'one'))).rejects.toThrow(/missing\.db does not exist/);
  expect(existsSync(missing)).toBe(false);
});

test('a query is refused, not ignored', async () => {
  await expect(open(sourceOf('sqlite', file, 'one', 'SELECT 1'))).rejects.toThrow('container.query does not apply');
});
