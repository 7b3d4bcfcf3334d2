import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Project } from '../support/definitions.js';
import { startMariaDb } from './databases.js';

const sample = resolve(process.env.GRISTMILL_SAMPLES ?? '../shared/samples', 'azure/mysql-change-tracking');

test("Microsoft's MySQL sample runs with only its values filled in", async () => {
  const { connectionString, execute, stop } = await startMariaDb();
  onTestFinished(stop);
  await execute(`CREATE TABLE tbl_hotels (ID int PRIMARY KEY, TimeStamp timestamp DEFAULT now() ON UPDATE now(),
      HotelName text, Category text, City text, State text, Description text);
    INSERT INTO tbl_hotels VALUES (1, '2020-01-01', 'Alder Inn', 'Budget', 'Bend', 'OR', 'By the river'),
      (2, '2020-02-01', 'Birch Lodge', 'Luxury', 'Boise', 'ID', NULL)`);
  const project = await Project.open();
  const variables = { 'mysql-connect': connectionString, 'mysql-table': 'tbl_hotels' };
  expect(await project.mill.run(sample, { variables })).toMatchObject({ status: 'succeeded', added: 2, errors: [] });
  await execute("UPDATE tbl_hotels SET City = 'Salem' WHERE ID = 1");
  expect(await project.mill.run(sample, { variables })).toMatchObject({ modified: 1, unchanged: 1 });
  expect(await project.entries('hotels-mysql-ix')).toMatchObject([
    { ID: '1', HotelName: 'Alder Inn', City: 'Salem', Description: 'By the river' },
    { ID: '2', HotelName: 'Birch Lodge', City: 'Boise' },
  ]);
});
