// What every SQL database must do.
import { expect, test } from 'vitest';
import { Project } from '../support/definitions.js';
import { collect, highWaterMark, open, readRecords, softDelete, sourceOf } from './support.js';

export interface TestDatabase {
  type: string;
  connectionString: string;
  /** The type of a column that holds a time. */
  timeType: string;
  /** Identifiers are in double quotes. */
  execute(sql: string): Promise<unknown>;
}

export function tableSuite(database: () => TestDatabase): void {
  const execute = (sql: string) => database().execute(sql);
  const table = (name: string, rest: object = {}) => ({
    ...sourceOf(database().type, database().connectionString, name),
    ...rest,
  });

  async function hotels(name: string) {
    await execute(`
      CREATE TABLE ${name} (id integer PRIMARY KEY, title text, changed ${database().timeType}, version bigint, gone boolean);
      INSERT INTO ${name} VALUES (3, 'Cliff', '2020-03-01 00:00:00.123456', 9007199254740993, false),
        (1, 'Alder', '2020-01-01 00:00:00', 1, false), (2, 'Birch', '2020-02-01 00:00:00', 2, NULL)`);
  }
  const projectOn = (datasource: object) => Project.open({ fields: { title: 'Edm.String' }, datasource });
  const titles = async (project: Project) => (await project.entries()).map(({ title }) => title);

  test('follows a high-water mark through updates, soft deletes and hard deletes', async () => {
    await hotels('tracked');
    const project = await projectOn(table('tracked', { ...highWaterMark('CHANGED'), ...softDelete('gone') }));
    const run = async () => {
      const { stdout, stderr } = await project.cli(['run', 'definitions', '--json'], { TZ: 'Pacific/Auckland' });
      expect(stdout, stderr).not.toBe('');
      return JSON.parse(stdout);
    };
    expect(await run()).toMatchObject({ status: 'succeeded', added: 3, errors: [] });
    expect(await project.run()).toMatchObject({ added: 0, modified: 0, unchanged: 3 });

    await execute(`UPDATE tracked SET title = 'Aspen', changed = '2020-04-01 00:00:00' WHERE id = 1;
      UPDATE tracked SET title = 'not marked' WHERE id = 2`);
    expect(await run()).toMatchObject({ modified: 1, unchanged: 2 });
    expect(await titles(project)).toEqual(['Aspen', 'Birch', 'Cliff']);

    await execute(`UPDATE tracked SET gone = true, changed = '2020-05-01 00:00:00' WHERE id = 3;
      DELETE FROM tracked WHERE id = 2`);
    expect(await project.run()).toMatchObject({ deleted: 1 });
    expect(await titles(project)).toEqual(['Aspen', 'Birch']);
  });

  test('without a mark it reads all, and counts a row that is gone as an orphan', async () => {
    await hotels('whole');
    const project = await projectOn(table('whole'));
    expect(await project.run()).toMatchObject({ added: 3 });
    await execute("UPDATE whole SET title = 'Beech' WHERE id = 2; DELETE FROM whole WHERE id = 3");
    expect(await project.run()).toMatchObject({ modified: 1, unchanged: 1, deleted: 0, orphans: 1 });
    expect(await titles(project)).toEqual(['Alder', 'Beech', 'Cliff']);
  });

  test.each(['changed', 'version'])('a mark on %s loses no tie and no null', async (column) => {
    const name = `ties_${column}`;
    await hotels(name);
    const source = table(name, highWaterMark(column));
    const first = await readRecords(source);
    expect(first).toMatchObject({ complete: true, values: [{ id: 1 }, { id: 2 }, { id: 3 }] });
    await execute(`INSERT INTO ${name} VALUES (4, 'tie', '2020-03-01 00:00:00.123456', 9007199254740993, false),
      (5, 'null', NULL, NULL, false)`);
    expect(await readRecords(source, first.mark)).toMatchObject({
      complete: false,
      values: [{ id: 3 }, { id: 4 }, { id: 5 }],
    });
  });

  test('a counter that is committed late is found by the next run', async () => {
    await execute('CREATE TABLE late (id integer PRIMARY KEY); INSERT INTO late VALUES (1), (2)');
    const source = table('late', highWaterMark('id'));
    const first = await readRecords(source);
    await execute('INSERT INTO late VALUES (4)');
    const second = await readRecords(source, first.mark);
    await execute('INSERT INTO late VALUES (3)');
    const third = await readRecords(source, second.mark);
    expect(third.values).toContainEqual({ id: 3 });
    expect((await readRecords(source, third.mark)).values).toEqual([{ id: 4 }]);
  });

  test('a mark is dropped for another table or column, new columns, or a table that went back', async () => {
    await hotels('before_change');
    await hotels('other');
    const source = table('before_change', highWaterMark('version'));
    const { mark } = await readRecords(source);
    expect(await readRecords(source, mark)).toMatchObject({ complete: false });
    expect(await readRecords(table('other', highWaterMark('version')), mark)).toMatchObject({ complete: true });
    expect(await readRecords(table('before_change', highWaterMark('id')), mark)).toMatchObject({ complete: true });
    await execute('UPDATE before_change SET version = id');
    const restored = await readRecords(source, mark);
    expect(restored.complete).toBe(true);
    await execute('ALTER TABLE before_change ADD COLUMN stars integer');
    expect(await readRecords(source, restored.mark)).toMatchObject({ complete: true });
  });

  test('names stay names, and a view or an empty table can be read', async () => {
    await execute(`CREATE TABLE "odd?; 'x'.]" ("a ""b""?" integer PRIMARY KEY); INSERT INTO "odd?; 'x'.]" VALUES (7);
      CREATE VIEW seen AS SELECT * FROM "odd?; 'x'.]"; CREATE TABLE bare (id integer)`);
    for (const name of ["[odd?; 'x'.]]]", `"odd?; 'x'.]"`, 'seen']) {
      const source = table(name, highWaterMark('a "b"?'));
      const { mark } = await readRecords(source);
      expect(await readRecords(source, mark)).toMatchObject({ complete: false, values: [{ 'a "b"?': 7 }] });
    }
    expect(await readRecords(table('bare', highWaterMark('id')))).toMatchObject({ complete: true, values: [] });
    await expect(open(table('bare; DROP TABLE bare'))).rejects.toThrow('has no table or view "bare; DROP TABLE bare"');
  });

  test('a column that a policy names must exist', async () => {
    await hotels('named');
    for (const policy of [highWaterMark('chnged'), softDelete('chnged')]) {
      const { status, errors } = await (await projectOn(table('named', policy))).run();
      expect(status).toBe('failed');
      expect(errors[0].message).toMatch(/ColumnName "chnged" is not a column of .*which has: id, title, changed/);
    }
  });

  test('rows come in batches bounded by count and size, and a read can be abandoned', async () => {
    const digits = Array.from({ length: 60 }, (_, digit) => `(${digit})`).join();
    await execute(`CREATE TABLE digits (n integer); INSERT INTO digits VALUES ${digits};
      CREATE TABLE many AS SELECT a.n * 60 + b.n AS id FROM digits a, digits b;
      CREATE TABLE wide AS SELECT n, '${'x'.repeat(500_000)}' AS body FROM digits`);
    const sizes = async (name: string) =>
      (await collect((await open(table(name))).read(undefined).batches)).map((batch) => batch.length);
    expect(await sizes('many')).toEqual([1000, 1000, 1000, 600]);
    expect(await sizes('wide')).toEqual([9, 9, 9, 9, 9, 9, 6]);

    const source = await open(table('wide'));
    const read = source.read(undefined);
    for await (const _ of read.batches) break;
    await source.close();
    expect(read.outcome().complete).toBe(false);
  });
}
