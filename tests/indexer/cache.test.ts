import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../support/definitions.js';
import { csv, pairs, ran, suffixServer } from './support.js';

const FILES = { 'a.csv': csv('a:apple', 'b:bean') };
const CACHE = { cache: { enableReprocessing: true } };

test('without a cache, a changed web skill reaches unchanged documents only after a reset', async () => {
  const { chain, seen } = await suffixServer();
  const project = await Project.open(chain(), FILES);
  await project.run();
  project.define(chain(['1', 'x', '3']));
  expect(await project.run()).toMatchObject({ unchanged: 2, stale: 2, modified: 0 });
  project.write({ 'a.csv': csv('a:apple', 'b:beet') });
  expect(await project.run()).toMatchObject({ unchanged: 1, stale: 1, modified: 1 });
  expect(await project.run()).toMatchObject({ unchanged: 2, stale: 1 });
  expect(pairs(await project.entries())).toEqual(['a:apple12', 'b:beet1x']);
  expect(seen).toHaveLength(9);
  await project.mill.reset(project.definitions);
  expect(await project.run()).toMatchObject({ modified: 2, stale: 0 });
  expect(pairs(await project.entries())).toEqual(['a:apple1x', 'b:beet1x']);
});

test('with a cache, a changed skill reruns itself and its dependants, unless reprocessing is off', async () => {
  const { chain } = await suffixServer();
  const project = await Project.open(chain(undefined, CACHE), FILES);
  await project.run();
  expect(ran(await project.define(chain(['1', 'x', '3'], CACHE)).run())).toEqual({ first: 0, second: 2, aside: 0 });
  project.define(chain(['y', 'x', '3'], { cache: { enableReprocessing: false } }));
  expect(await project.run()).toMatchObject({ stale: 2 });
  expect(ran(await project.define(chain(['y', 'x', '3'], CACHE)).run())).toEqual({ first: 2, second: 2, aside: 0 });
  expect(pairs(await project.entries())).toEqual(['a:appleyx', 'b:beanyx']);
});

test('a reset redoes a skill and its dependants, a document, or everything', async () => {
  const { chain } = await suffixServer();
  const project = await Project.open(chain(undefined, CACHE), FILES);
  await project.run();
  const after = async (options: object) => {
    await project.mill.reset(project.definitions, options);
    return ran(await project.run());
  };
  expect(await after({ skillNames: ['first'] })).toEqual({ first: 2, second: 2, aside: 0 });
  expect(await after({ documents: ['b'] })).toEqual({ first: 1, second: 1, aside: 1 });
  expect(await after({})).toEqual({ first: 2, second: 2, aside: 2 });
  expect(ran(await project.run())).toEqual({ first: 0, second: 0, aside: 0 });
  await expect(after({ skillNames: ['third'] })).rejects.toThrow(/no skill "third"/);
  await expect(after({ documents: ['z'] })).rejects.toThrow(/No document has the key z/);
});

test('a plan counts what the run then does, and calls and writes nothing', async () => {
  const { chain, seen } = await suffixServer();
  const project = await Project.open(chain(undefined, CACHE), FILES);
  const plan = () => project.mill.plan(project.definitions, project.options());
  expect(await plan()).toMatchObject({ added: 2, skills: { first: { ran: 2 }, second: { ran: 2, estimated: true } } });
  expect([seen, existsSync(project.mill.dataFolder)]).toEqual([[], false]);
  await project.run();
  project.define(chain(['1', 'x', '3'], CACHE)).write({ 'b.csv': csv('c:corn') });
  const planned = await plan();
  expect((await project.mill.jobs()).jobs).toHaveLength(1);
  const { added, modified, unchanged, ...report } = await project.run();
  expect(planned).toMatchObject({ added, modified, unchanged });
  expect(ran(planned)).toEqual(ran(report));
});

test('a record that fails is not cached, while the rest of its document’s results are', async () => {
  const { chain } = await suffixServer();
  const project = await Project.open(chain(['d', '2', '3'], CACHE), { 'a.csv': csv('a:ba', 'b:bean') });
  expect(await project.run()).toMatchObject({
    added: 1,
    failed: 1,
    errors: [{ message: expect.stringMatching(/second: .*no good/) }],
  });
  expect(ran(await project.run())).toEqual({ first: 0, second: 1, aside: 0 });
});
