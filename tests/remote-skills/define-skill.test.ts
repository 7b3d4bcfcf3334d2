import { expect, test } from 'vitest';
import { z } from 'zod';
import { type CustomSkill, defineSkill } from '../../src/index.js';
import { skill } from '../support/definitions.js';
import { around, errorsOf, messagesOf, outputsOf, projectOf } from './support.js';

const SHAPES = { type: '#Test.Shout', inputs: { text: 'string' }, outputs: { loud: 'string' } } as const;
const use = (rest = {}) =>
  skill('#Test.Shout', { text: '/document/text' }, { loud: 'out' }, { name: 'shout', ...rest });

test('a function for each record gets its parameters, warns, and fails only the record that it throws on', async () => {
  const shout = defineSkill({
    ...SHAPES,
    parameters: { mark: '!', times: 1 },
    run({ text }, { parameters, warn }) {
      if (text === 'b') throw new Error('not b');
      if (text === 'c') warn('c again');
      return { loud: text + parameters.mark.repeat(parameters.times) };
    },
  });
  const project = await projectOf(use({ times: 2 }), [...'abc']);
  expect(await project.mill.plan(project.definitions, project.options({ skills: [shout] }))).toMatchObject({
    skills: { shout: { ran: 3 } },
  });
  const { errors, warnings } = await project.run({ skills: [shout] });
  expect(await outputsOf(project)).toEqual({ a: 'a!!', c: 'c!!' });
  expect(messagesOf(errors)).toBe('shout: not b');
  expect(messagesOf(warnings)).toContain('shout: c again');
  expect(await errorsOf(project.define(around(use({ times: '2' }))), { skills: [shout] })).toContain(
    'must be a number',
  );
  expect(await errorsOf(project.define(around(use({ tims: 2 }))), { skills: [shout] })).toContain('"tims"');
});

test('a schema checks parameters', async () => {
  const parameters = z.strictObject({ mark: z.string().length(1) });
  const shout = defineSkill({
    ...SHAPES,
    parameters,
    run: ({ text }, context) => ({ loud: text + context.parameters.mark }),
  });
  const project = await projectOf(use({ mark: '??' }), ['a']);
  expect(await errorsOf(project, { skills: [shout] })).toContain('mark');
  await project.define(around(use({ mark: '?' }))).run({ skills: [shout] });
  expect(await outputsOf(project)).toEqual({ a: 'a?' });
});

test('batches span documents, and a throw or an Error costs one record', async () => {
  const sizes: number[] = [];
  const shout = defineSkill({
    ...SHAPES,
    batchSize: 3,
    parallelism: 1,
    async runBatch(records, { warn }) {
      sizes.push(records.length);
      if (records.some(({ text }) => text === 'e')) throw new Error('not e');
      if (records[1]) warn(1, 'second');
      return records.map(({ text }) => (text === 'a' ? new Error('not a') : { loud: text.toUpperCase() }));
    },
  });
  const project = await projectOf(use(), [...'abcdef']);
  const { errors, warnings } = await project.run({ skills: [shout] });
  expect(await outputsOf(project)).toEqual({ b: 'B', c: 'C', d: 'D', f: 'F' });
  expect(sizes).toEqual([3, 3, 1, 1, 1]);
  expect(messagesOf(errors)).toBe('shout: not a\nshout: not e');
  expect(messagesOf(warnings)).toContain('shout: second');
});

test('results last as long as the code, or as the version if there is one', async () => {
  const project = await projectOf(use(), ['a']);
  const after = async (rest: Partial<CustomSkill>) => {
    const { skills } = await project.run({ skills: [{ ...SHAPES, ...rest }] });
    return [(await outputsOf(project)).a, skills.shout?.ran ?? 0];
  };
  expect(await after({ run: () => ({ loud: 'one' }) })).toEqual(['one', 1]);
  expect(await after({ run: () => ({ loud: 'one' }) })).toEqual(['one', 0]);
  expect(await after({ run: () => ({ loud: 'two' }) })).toEqual(['two', 1]);
  expect(await after({ version: 1, run: () => ({ loud: 'three' }) })).toEqual(['three', 1]);
  expect(await after({ version: 1, run: () => ({ loud: 'four' }) })).toEqual(['three', 0]);
  expect(await after({ version: 2, run: () => ({ loud: 'four' }) })).toEqual(['four', 1]);
});

test('a function cannot change what other skills and mappings read', async () => {
  const reverse = defineSkill({
    ...SHAPES,
    inputs: { text: ['string'] },
    run: ({ text }) => ({ loud: text.reverse()[0] }),
  });
  const project = await projectOf(use(), [['a', 'b'] as never], { fields: { text: 'Collection(Edm.String)' } });
  await project.run({ skills: [reverse] });
  expect(await project.entries()).toMatchObject([{ text: ['a', 'b'], out: 'b' }]);
});

test.each([
  [undefined, 'returned nothing'],
  ['A', 'returned a string'],
  [{ loud: 1 }, '"loud" is not a string'],
  [{ loud: 1n }, '"loud" is not JSON'],
])('the result %o is an error', async (result, message) => {
  const { errors } = await (await projectOf(use(), ['a'])).run({ skills: [{ ...SHAPES, run: () => result as never }] });
  expect(messagesOf(errors)).toContain(message);
});

test.each([
  [{}, 'either "run" or "runBatch"'],
  [{ run: () => ({}), batchSize: 5 }, 'needs "runBatch"'],
  [{ run: () => ({}), inputs: { text: 'text' } }, 'inputs.text'],
  [{ run: (() => ({})).bind(null) }, 'needs a "version"'],
])('refuses the skill %o', async (rest, message) => {
  const project = await projectOf(use(), ['a']);
  await expect(project.run({ skills: [{ ...SHAPES, ...rest } as never] })).rejects.toThrow(message);
});

test('a stopped job does not wait for a function that never returns', async () => {
  const stop = new AbortController();
  const stuck = defineSkill({ ...SHAPES, run: () => new Promise<never>(() => stop.abort()) });
  expect(await (await projectOf(use(), ['a'])).run({ skills: [stuck], signal: stop.signal })).toMatchObject({
    failed: 0,
  });
});
