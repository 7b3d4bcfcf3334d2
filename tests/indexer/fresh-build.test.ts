import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DELETES, type Overrides, Project, skill } from '../support/definitions.js';
import { CSV, csv } from './support.js';

const word = fc.constantFrom('oat', 'rye', 'malt', 'corn', 'rice');
const row = fc.tuple(fc.constantFrom(...'abcdef'), fc.array(word, { minLength: 1, maxLength: 3 }));
const file = fc.constantFrom('one.csv', 'two.csv', 'sub/three.csv');
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ write: file, rows: fc.array(row, { maxLength: 5 }) }) },
  { weight: 2, arbitrary: fc.record({ remove: file }) },
  {
    weight: 2,
    arbitrary: fc.record({
      define: fc.record({ suffix: word, deletes: fc.boolean(), filterable: fc.boolean(), whole: fc.boolean() }),
    }),
  },
  { weight: 3, arbitrary: fc.record({ run: fc.constant(true) }) },
  { weight: 1, arbitrary: fc.record({ stopAfter: fc.nat(15) }) },
);

function definitions({ suffix = 'oat', deletes = true, filterable = true, whole = false }): Overrides {
  const inputs = {
    condition: '=true',
    whenTrue: `=$(/document/${whole ? 'content' : 'text'}) + ' ${suffix}'`,
    whenFalse: '=null',
  };
  return {
    configuration: whole ? { parsingMode: 'text' } : CSV,
    fields: { text: { filterable } },
    skills: [skill('Util.ConditionalSkill', inputs, { output: 'longer' })],
    outputs: { text: '/document/longer' },
    datasource: deletes ? DELETES : {},
  };
}

async function resultsOf({ mill }: Project) {
  return Promise.all(
    ['*', 'oat rye', 'malt'].map(async (text) => (await mill.search(text, { index: 'items', top: 100 })).hits),
  );
}

test('after any history of edits, stops and definitions, an indexer’s index equals a fresh build', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 20 }), async (steps) => {
    let current = {};
    const project = await Project.open(definitions(current), { 'kept.csv': csv('k:spelt') });
    for (const one of steps) {
      if ('write' in one)
        project.write({ [one.write]: csv(...one.rows.map(([id, words]) => `${id}:${words.join(' ')}`)) });
      else if ('remove' in one) project.delete(one.remove);
      else if ('define' in one) current = one.define;
      else
        await project
          .define(definitions(current))
          .run('stopAfter' in one ? { signal: AbortSignal.timeout(one.stopAfter * 5) } : {});
    }
    const synced = await project.define(definitions({ ...current, deletes: true })).run();
    const fresh = await project.afresh();
    const built = await fresh.run();
    expect([synced.errors, synced.added + synced.modified + synced.unchanged]).toEqual([[], built.added]);
    expect(await resultsOf(project)).toEqual(await resultsOf(fresh));
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.GRISTMILL_HISTORIES ?? 12) });
});
