import { expect, onTestFinished, test } from 'vitest';
import { required, type SkillType, type SkillValues } from '../../src/definitions/skill.js';
import type { SkillDefinition } from '../../src/definitions/skillset.js';
import { ResultCache } from '../../src/enrich/cache.js';
import { Enrichment } from '../../src/enrich/enrichment.js';
import { Executor } from '../../src/enrich/executor.js';
import { parsePath } from '../../src/enrich/path.js';
import { planSkills } from '../../src/enrich/planner.js';
import { TreeNode } from '../../src/enrich/tree.js';
import { saveResults } from '../../src/store/results.js';
import { openSqliteStore } from '../../src/store/sqlite/sqlite-store.js';
import { temporaryFolder } from '../models/support.js';

const WORDS = '/document/words/*';

/** Each skill notes the size of its calls in the list that it gets as its services. */
function skillType(
  compute: (value: never, parameters: SkillValues) => unknown,
): () => Promise<SkillType<number[], SkillValues>> {
  return async () => ({
    version: 1,
    costly: true,
    inputs: { value: required('any') },
    outputs: { result: 'any' },
    readParameters: (given) => given,
    create: (parameters, calls) => ({
      batchSize: 100,
      parallelism: 1,
      async run(records) {
        calls.push(records.length);
        return records.map(({ value }) => ({ outputs: { result: compute(value as never, parameters) } }));
      },
    }),
  });
}

const TYPES = {
  split: skillType((text: string) => text.split(' ')),
  append: skillType((word: string, { glue }) => word.trim() + glue),
  join: skillType((words: string[]) => words.join('')),
};

function skill(type: string, name: string, source: string, rest: object = {}): SkillDefinition {
  const [inputs, outputs] = [[{ name: 'value', source }], [{ name: 'result', targetName: name }]];
  return { '@odata.type': type, name, inputs, outputs, ...rest };
}

/** Listed against the order in which they must run. */
function skillset(glue: string): SkillDefinition[] {
  return [
    skill('join', 'joined', `${WORDS}/marked`),
    skill('append', 'marked', WORDS, { context: WORDS, glue }),
    skill('append', 'aside', '/document/content', { glue: '.' }),
    skill('split', 'words', '/document/content'),
  ];
}

async function openRunner() {
  const store = await openSqliteStore(temporaryFolder());
  onTestFinished(() => store.close());
  return async (skills: SkillDefinition[], ...contents: unknown[]) => {
    const calls: number[] = [];
    const tallies = Object.fromEntries(skills.map(({ name }) => [name, { ran: 0, cached: 0, seconds: 0 }]));
    const cache = new ResultCache(store);
    const plan = await planSkills(skills, { types: TYPES, services: calls });
    const { signal } = new AbortController();
    const executor = new Executor({ plan, cache: { results: cache, steps: new Set(plan) }, tallies, signal });
    const documents = contents.map((content) => new Enrichment(new TreeNode({ content })));
    await Promise.all(documents.map((document) => executor.enrich(document)));
    await cache.drain((results) => store.write((sql) => saveResults(sql, 'test', results)));
    const ran = Object.fromEntries(Object.entries(tallies).map(([name, tally]) => [name, tally.ran]));
    const read = (path: string) => documents.map(({ tree }) => tree.match(parsePath(path), () => {})?.[0]?.value);
    return { documents, calls, ran, read };
  };
}

test('skills run in the order of their needs, fan out, share calls across documents, and repeat nothing', async () => {
  const { read, ran, calls } = await (await openRunner())(skillset('!'), 'a b a', 'b c');
  expect(read('/document/joined')).toEqual(['a!b!a!', 'b!c!']);
  expect(read('/document/words/1')).toEqual(['b', 'c']);
  expect(read('/document/words/1/marked')).toEqual(['b!', 'c!']);
  expect(ran).toEqual({ words: 2, marked: 3, joined: 2, aside: 2 });
  expect(calls).toHaveLength(4);
});

test('an edited skill reruns itself and its dependants only', async () => {
  const run = await openRunner();
  await run(skillset('!'), 'a b');
  expect((await run(skillset('!'), 'a b')).calls).toEqual([]);
  const { ran, read } = await run(skillset('?'), 'a b');
  expect(ran).toEqual({ words: 0, marked: 2, joined: 1, aside: 0 });
  expect(read('/document/joined')).toEqual(['a?b?']);
});

test('a record that spoils a shared call fails its own document, and a missing input warns', async () => {
  const { documents, read } = await (await openRunner())(skillset('!'), 'a', 7, null, 'b');
  expect(read('/document/joined')).toEqual(['a!', undefined, undefined, 'b!']);
  expect(documents.map(({ error }) => error)).toEqual([
    undefined,
    expect.stringMatching(/not a function/),
    undefined,
    undefined,
  ]);
  expect([...documents[2].warnings]).toContain('words: not run, as its input "value" (/document/content) is missing');
});

test.each<[SkillDefinition[], string]>([
  [[skill('split', 'a', 'content')], '"content" is not a path'],
  [[skill('split', 'a', '/document/b'), skill('join', 'b', '/document/a/*')], 'a → b → a'],
  [[skill('split', 'a', '/document/x'), skill('split', 'a', '/document/x', { name: 'b' })], 'both write /document/a'],
])('the planner refuses faulty skillset %#', async (skills, message) => {
  await expect(planSkills(skills, { types: TYPES, services: [] })).rejects.toThrow(message);
});
