import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TermSet } from '../../src/skills/text/entity-lookup/term-set.js';
import { serve } from '../models/support.js';
import { analyse, definitionsFor, openProject, resultsOf, saveBeside } from './support.js';

const TYPE = 'CustomEntityLookupSkill';
const summaryOf = ({ entities }) => entities.map(({ name, matches }) => [name, ...matches.map(({ text }) => text)]);
const fromUri = (entitiesDefinitionUri: string, text = 'BillG of Société Générale met Gates, Bill.') =>
  openProject(TYPE, ['entities'], { entitiesDefinitionUri }, [text]);

async function lookUp(inlineEntitiesDefinition: object[], text: string, parameters = {}) {
  return (await analyse(TYPE, ['entities'], { inlineEntitiesDefinition, ...parameters }, [text])).results[0];
}

test('groups whole-word matches of names and aliases under their entity', async () => {
  const entity = { name: 'Bill Gates', id: '7', type: 'Person', aliases: [{ text: 'Gates' }] };
  const { entities } = await lookUp([entity, { name: 'gate' }], '😀 BILL\n gates, then Gates.');
  const matches = [
    { text: 'BILL\n gates', offset: 3, length: 11, matchDistance: 0 },
    { text: 'Gates', offset: 21, length: 5, matchDistance: 0 },
  ];
  expect(entities).toEqual([
    { name: 'Bill Gates', id: '7', type: 'Person', description: null, subtype: null, matches },
  ]);
  expect(
    summaryOf(await lookUp([{ name: 'C++' }, { name: '東京' }, { name: 'Straße' }], '私は東京でC++を STRASSE')),
  ).toEqual([
    ['東京', '東京'],
    ['C++', 'C++'],
    ['Straße', 'STRASSE'],
  ]);
});

test('an option comes from the term, else the entity, else the skill', async () => {
  const list = [
    { name: 'Apple' },
    { name: 'Shell', defaultCaseSensitive: false, aliases: [{ text: 'RDS', caseSensitive: true }, { text: 'SHEL' }] },
    { name: 'café', accentSensitive: true },
    { name: 'résumé' },
  ];
  const found = await lookUp(list, 'apple Apple shell rds shel cafe cafe\u0301 resume', {
    globalDefaultCaseSensitive: true,
  });
  expect(summaryOf(found)).toEqual([
    ['Apple', 'Apple'],
    ['Shell', 'shell', 'shel'],
    ['café', 'cafe\u0301'],
    ['résumé', 'resume'],
  ]);
});

test('fuzzy matches have the smallest distance', async () => {
  const { entities } = await lookUp([{ name: 'Windows 10' }], 'Windows, Windows10; windows 7 (Widnows 10) or doors', {
    globalDefaultFuzzyEditDistance: 3,
  });
  expect(entities[0].matches.map(({ text, matchDistance }) => [text, matchDistance])).toEqual([
    ['Windows', 3],
    ['Windows10', 1],
    ['windows 7', 2],
    ['Widnows 10', 1],
  ]);
});

test('the search agrees with a plain table of distances', () => {
  function distance(a: string, b: string): number {
    const table: number[][] = [];
    for (let i = 0; i <= a.length; i++) {
      table.push([i]);
      for (let j = 1; j <= b.length; j++) {
        const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? table[i - 2][j - 2] + 1 : 99;
        table[i][j] =
          i === 0
            ? j
            : Math.min(
                table[i - 1][j] + 1,
                table[i][j - 1] + 1,
                table[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]),
                swap,
              );
      }
    }
    return table[a.length][b.length];
  }
  const word = fc.string({ unit: fc.constantFrom(...'abcd'), minLength: 1, maxLength: 7 });
  const property = fc.property(fc.uniqueArray(word, { minLength: 1 }), word, fc.nat(3), (terms, text, reach) => {
    const found: string[] = [];
    new TermSet(terms, reach).search(`a${text}`, 1, (term, end, edits) => found.push(`${term} ${end - 1} ${edits}`));
    const expected = terms.flatMap((term) =>
      Array.from({ length: text.length + 1 }, (_, end) => [term, end, distance(term, text.slice(0, end))] as const),
    );
    expect(found.sort()).toEqual(
      expected
        .filter(([, , edits]) => edits <= reach)
        .map((one) => one.join(' '))
        .sort(),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

const CSV = 'Bill Gates, BillG, "Gates, Bill"\nSociété Générale\n';

test.each([
  ['list.csv', CSV],
  ['list.csv', `\ufeffName,Alias 1,Alias 2\r\n\r\n${CSV.replace('\n', '\r\n,,\r\n')}`],
  ['list.csv', 'sep=;\nBill Gates;BillG;Gates, Bill\nSociété Générale;;'],
  ['list.csv', Buffer.from('Bill Gates;BillG;Gates, Bill\nSociété Générale', 'latin1')],
  ['list.txt', Buffer.from('\ufeffBill Gates\tBillG\tGates, Bill\nSociété Générale', 'utf16le')],
  [
    'list.txt',
    '// people\n[{"name":"Bill Gates","id":null,"aliases":[{"text":"BillG"},{"text":"Gates, Bill"}]},{"name":"Société Générale"},]',
  ],
])('reads a list as people save it: %#', async (name, content) => {
  const project = await fromUri(name);
  saveBeside(project, name, content);
  await project.run();
  expect(summaryOf((await resultsOf(project))[0])).toEqual([
    ['Bill Gates', 'BillG', 'Gates, Bill'],
    ['Société Générale', 'Société Générale'],
  ]);
});

test('a changed list is applied to unchanged documents, and the same list costs nothing', async () => {
  let list = 'BillG';
  const { url } = await serve((_request, response) => response.end(list));
  const project = await fromUri(`${url}/list.csv?sig=hidden`);
  await project.run();
  expect((await project.run()).unchanged).toBe(1);
  list = 'Gates';
  await project.run();
  expect(summaryOf((await resultsOf(project))[0])).toEqual([['Gates', 'Gates']]);
});

test('a list that cannot be had is named, without its secret', async () => {
  const { url } = await serve((_request, response) => response.writeHead(403).end());
  const report = await (await fromUri(`${url}/list.csv?sig=hidden`)).run();
  expect(report.errors[0].message).toContain(`${url}/list.csv: status 403`);
  expect(JSON.stringify(report)).not.toContain('hidden');
});

test.each([
  ['[\n{"name": "a"}\n{"name": "b"}]', /line 3 is not JSON/],
  ['[{"name": "a", "fuzzyEditDistance": 6}]', /at \[0\]\.fuzzyEditDistance/],
  ['a\n"b,c\nd', /line 2 has a quote/],
  ['\n', /no entities/],
])('a faulty list is refused with the place: %#', async (content, message) => {
  const project = await fromUri('list.txt');
  saveBeside(project, 'list.txt', content);
  await expect(project.run()).rejects.toThrow(message);
});

test('a file must lie within the folder of the definitions', async () => {
  const project = await fromUri('list.csv');
  const use = (uri: string) => project.define(definitionsFor(TYPE, ['entities'], { entitiesDefinitionUri: uri })).run();
  symlinkSync(join(project.docs, 'rows.jsonl'), join(project.definitions, 'link.csv'));
  for (const uri of ['../docs/rows.jsonl', 'link.csv']) await expect(use(uri)).rejects.toThrow(/outside the folder/);
  saveBeside(project, 'list.csv', CSV);
  expect((await use(pathToFileURL(join(project.definitions, 'list.csv')).href)).added).toBe(1);
});
