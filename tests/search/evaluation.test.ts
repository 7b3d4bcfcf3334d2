import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/search/evaluation/evaluate.js';
import { measure } from '../../src/search/evaluation/metrics.js';
import { readTestCollection, type TestCollection } from '../../src/search/evaluation/test-collection.js';
import { temporaryFolder } from '../models/support.js';

test.each([
  ['ab', 'ab', 10, 1, 1, 1],
  ['xy', 'a', 10, 0, 0, 0],
  ['', 'a', 10, 0, 0, 0],
  // (1/log2(3) + 1/log2(5)) / (1 + 1/log2(3) + 1/2)
  ['xayb', 'abc', 10, 0.49819, 2 / 3, 1 / 2],
  // The ideal ranking is cut too.
  ['abx', 'abcd', 2, 1, 1 / 2, 1],
  ['xya', 'a', 2, 0, 0, 0],
])('measures the ranking "%s" against "%s" at %i', (ranking, relevant, top, ndcg, recall, mrr) => {
  expect(measure([...ranking], new Set(relevant), top)).toEqual({ ndcg: expect.closeTo(ndcg, 5), recall, mrr });
});

describe('evaluate', () => {
  const [a, b, otherB] = [join('/d', 'a.txt'), join('/d', 'x', 'b.md'), join('/d', 'y', 'b.md')];
  const chunks = [...Array(50).fill(a), b, otherB];
  const run = (judged: Record<string, string[]>) => {
    const queries = new Map(['q1', 'q2', 'q3'].map((id) => [id, 'text']));
    const relevant = new Map(Object.entries(judged).map(([id, documents]) => [id, new Set(documents)]));
    return evaluate({ queries, relevant }, [a, b, otherB], async (_, __, top) => chunks.slice(0, top), ['keyword'], 2);
  };

  test('ranks files by their best chunk, however deep, and says what it left out', async () => {
    expect(await run({ q1: ['x/b.md'], q2: ['a', 'gone'], q9: ['a'] })).toEqual({
      queries: 2,
      top: 2,
      // nDCG: the mean of 0.63093 and 1/1.63093.
      modes: { keyword: { ndcg: expect.closeTo(0.62204, 5), recall: 0.75, mrr: 0.75 } },
      warnings: [
        'Relevant documents that are not in the index, and count as missed: 1 of 3',
        'Queries left out, having no relevant document: 1',
        'Judged queries missing from the queries file: 1',
      ],
    });
  });

  test('refuses ids that fit nothing, or two files', async () => {
    await expect(run({ 1: ['a'] })).rejects.toThrow('ids such as "q1", and the judgements such as "1"');
    await expect(run({ q1: ['gone'] })).rejects.toThrow('No judged document, such as "gone"');
    await expect(run({ q1: ['b'] })).rejects.toThrow(`"b" fits both ${b} and ${otherB}`);
  });
});

describe('the files', () => {
  const QUERIES = 'id,text\n1,"rye, oats"\n2,"""Café"" prices in Zürich"\n';
  const QRELS = 'query-id\tcorpus-id\tscore\n1\t7\t1\n1\t8\t0\n2\tb.md\t2\n';
  const CLEAN: TestCollection = {
    queries: new Map(Object.entries({ 1: 'rye, oats', 2: '"Café" prices in Zürich' })),
    relevant: new Map(Object.entries({ 1: new Set(['7']), 2: new Set(['b.md']) })),
  };

  function read(queries: string | Buffer, qrels: string | Buffer): Promise<TestCollection> {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'queries'), queries);
    writeFileSync(join(folder, 'qrels'), qrels);
    return readTestCollection(join(folder, 'queries'), join(folder, 'qrels'));
  }

  test.each<[string, (text: string) => string | Buffer]>([
    ['as they are', (text) => text],
    ['with a byte order mark', (text) => `\ufeff${text}`],
    ['in UTF-16', (text) => iconv.encode(text, 'utf-16')],
    ['in Windows-1252', (text) => iconv.encode(text, 'cp1252')],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['with CR', (text) => text.replaceAll('\n', '\r')],
    ['with empty rows', (text) => text.replaceAll('\n', '\n\n')],
    ['without a header', (text) => text.replace(/.*\n/, '')],
    ['with a header in capitals', (text) => text.replace(/.*/, (header) => header.toUpperCase())],
    ['under a title', (text) => `Search test, May, draft\n\n${text}`],
    ['with comments', (text) => `# a 5" disk\n${text}# end`],
  ])('are read %s', async (_, save) => {
    expect(await read(save(QUERIES), save(QRELS))).toEqual(CLEAN);
  });

  test.each([
    '{"_id":1,"text":"rye, oats","metadata":{}}\n{"Query_ID":"2","Query":"\\"Café\\" prices in Zürich"}',
    'sep=;\nQuery ID;Question\n1;rye, oats\n;\n2;"""Café"" prices in Zürich"',
    '1\trye, oats\n2\t"Café" prices in Zürich',
    ',text,note,id\n,"rye, oats","two\nlines",1\n,"""Café"" prices in Zürich",,2',
    'id|wording\n1|rye, oats\n2|"""Café"" prices in Zürich"',
  ])('queries may be %j', async (queries) => {
    expect(await read(queries, QRELS)).toEqual(CLEAN);
  });

  test.each([
    '1 0 7 1\n1 0 8 -1\n2  Q0  b.md  2',
    '1\t0\t7\t1\n2\t0\tb.md\t2',
    'topic iteration docno relevance\n1 0 7 1\n2 0 b.md 2',
    '1;7;0,5\n1;8;0,0\n2;b.md;2E+00',
    'score,doc_id,query_id\n1,7,1\n0,8,1\n2,b.md,2',
    'qid,docid,score,judge\n1,7,1,3\n1,8,0,3\n2,b.md,2,4',
    '{"query-id":1,"corpus-id":7,"score":1}\n{"query-id":2,"corpus-id":"b.md","score":2}',
  ])('judgements may be %j', async (qrels) => {
    expect(await read(QUERIES, qrels)).toEqual(CLEAN);
  });

  test('a query may span lines, and its id may start with #', async () => {
    expect([...(await read('#1,"rye\nor, oats"\n#2,spelt', QRELS)).queries]).toEqual([
      ['#1', 'rye\nor, oats'],
      ['#2', 'spelt'],
    ]);
  });

  test.each([
    ['', QRELS, 'queries: holds no queries'],
    ['1,"a\nb"\n\n1,c', QRELS, 'queries, line 4: the query id "1" is used twice'],
    ['id,text\n1,rye, oats', QRELS, 'queries, line 2: 3 cells under 2 headings'],
    ['1,rye\n2,"oats\n3,spelt', QRELS, 'queries, line 2: a quoted cell is not closed'],
    ['{"id":1,"text":"a"}\n{"id":2}', QRELS, 'queries, line 2: expected a query id and its text'],
    ['[{"id":1,"text":"a"}]', QRELS, 'queries, line 1: expected one JSON object on each line'],
    [QUERIES, '1,7,1\n1,8,yes', 'line 2: expected a query id, a document id and a score, but found ["1","8","yes"]'],
    [QUERIES, 'qid,score,item\n1,1,7', 'qrels, line 1: expected a query id, a document id and a score'],
    [QUERIES, '1,7,0', 'qrels: holds no judgement with a score above 0'],
  ])('%j with %j is refused', async (queries, qrels, message) => {
    await expect(read(queries, qrels)).rejects.toThrow(message);
  });

  test('a missing one is named', async () => {
    const file = join(temporaryFolder(), 'none');
    await expect(readTestCollection(file, file)).rejects.toThrow(`${file}: does not exist`);
  });
});
