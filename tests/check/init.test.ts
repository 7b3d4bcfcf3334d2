import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Project } from '../support/definitions.js';

const DOCUMENTS = {
  'mill.md': '# The mill\n\nThe wheel turns the stones.\n\n## Flour\n\nStones grind wheat into flour.',
  'notes/river.txt': 'The river turns the wheel all year.',
};

it('writes definitions in which check finds nothing', async () => {
  const project = await Project.open();
  expect((await project.cli(['init', 'My Pipeline'])).code).toBe(0);
  const folder = join(project.root, 'My Pipeline');
  expect(JSON.parse(readFileSync(join(folder, 'datasource.json'), 'utf8'))).toMatchObject({
    name: 'my-pipeline',
    container: { name: '../docs' },
  });
  expect(await project.mill.check(folder)).toEqual({ findings: [] });
});

it('writes definitions that give the hits of ingest, wherever they are moved with their documents', async () => {
  const project = await Project.open({}, DOCUMENTS);
  await project.mill.init(join(project.root, 'first'), { source: project.docs, index: 'ran', embed: false });
  renameSync(join(project.root, 'first'), join(project.root, 'second'));
  expect(await project.mill.run(join(project.root, 'second'))).toMatchObject({ added: 2, warnings: [] });
  await project.mill.ingest(project.docs, { index: 'ingested', embed: false });
  for (const text of ['wheel stones', 'flour', '*']) {
    const { hits } = await project.mill.search(text, { index: 'ingested' });
    expect(hits.length).toBeGreaterThan(0);
    expect((await project.mill.search(text, { index: 'ran' })).hits).toEqual(hits);
  }
});

it('writes nothing if one of its files exists', async () => {
  const project = await Project.open();
  writeFileSync(join(project.docs, 'Index.json'), 'mine');
  await expect(project.mill.init(project.docs)).rejects.toThrow('Index.json exists already');
  expect(readdirSync(project.docs)).toEqual(['Index.json']);
});
