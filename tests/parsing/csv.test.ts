import fc from 'fast-check';
import iconv from 'iconv-lite';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { parseMany } from '../../src/crack/parsing/parse.js';
import { Project } from '../support/definitions.js';
import { documentsOf, outcomesOf } from './support.js';

const CSV = { parsingMode: 'delimitedText' } as const;
const ROWS = [
  { id: '1', name: 'Rye', note: 'dark' },
  { id: '2', name: 'Spelt', note: '' },
];
const CLEAN = 'id,name,note\n1,Rye,dark\n2,Spelt,\n';

test.each([
  ['plain', CLEAN],
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['UTF-16 with tabs', iconv.encode(CLEAN.replaceAll(',', '\t'), 'utf-16le', { addBOM: true })],
  ['semicolons', CLEAN.replaceAll(',', ';')],
  ['a sep= line', `sep=~\n${CLEAN.replaceAll(',', '~')}`],
  ['blank and empty rows', '\n,,\nid,name,note\n\n1,Rye,dark\n , ,\n2,Spelt,\n\n'],
  ['a title', `Grains\n${CLEAN}`],
  ['a padded title', `Grains,,\nExported,2024,\n,,\n${CLEAN}`],
  ['a title with a comma over semicolons', `Grains, by price\n\n${CLEAN.replaceAll(',', ';')}`],
  ['padding', 'id, name , note\n1, Rye , "dark"\n2, Spelt ,\n'],
  ['a delimiter at each line end', CLEAN.replaceAll('\n', ',\n')],
  ['short rows and no last line end', 'id,name,note\n1,Rye,dark\n2,Spelt'],
  ['a repeated header', 'id,name,note\n1,Rye,dark\nid,name,note\n2,Spelt,\n'],
])('a file with %s gives the clean rows', async (_name, content) => {
  expect(await outcomesOf(CSV, content)).toEqual(ROWS);
  expect(await outcomesOf(CSV, content, { size: 1 })).toEqual(ROWS);
});

test('any table that a CSV writer wrote is read back, however the bytes arrive', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a1é😀 ,;"\n\t|'), maxLength: 8 });
  const rows = fc.array(fc.tuple(fc.nat().map(String), cell, cell), { minLength: 1, maxLength: 12 });
  const property = fc.asyncProperty(
    rows,
    fc.constantFrom(...',;\t'),
    fc.integer({ min: 1, max: 40 }),
    async (data, delimiter, size) => {
      const text = Papa.unparse({ fields: ['id', 'x', 'y'], data }, { delimiter });
      const read = await outcomesOf({ ...CSV, delimitedTextDelimiter: delimiter }, text, { size });
      expect(read).toEqual(data.map(([id, x, y]) => ({ id, x, y })));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('the header', () => {
  test('may be given, whether or not the file has one', async () => {
    const settings = { ...CSV, delimitedTextHeaders: 'id, name, note' };
    expect(await outcomesOf(settings, '1,Rye,dark\n2,Spelt,')).toEqual(ROWS);
    expect(await outcomesOf(settings, '1;Rye;dark\n2;Spelt;')).toEqual(ROWS);
    expect(await outcomesOf(settings, CLEAN)).toEqual(ROWS);
    expect(await outcomesOf({ ...settings, firstLineContainsHeaders: true }, CLEAN.replace('name', 'x'))).toEqual(ROWS);
    await expect(outcomesOf({ ...CSV, firstLineContainsHeaders: false }, CLEAN)).rejects.toThrow('have no names');
  });

  test('gives every column a name of its own', async () => {
    const [{ values, warnings }] = await documentsOf(CSV, 'a,,a,a_2,__proto__\n1,2,3,4,5');
    expect(JSON.stringify(values)).toBe('{"a":"1","column_2":"2","a_3":"3","a_2":"4","__proto__":"5"}');
    expect(warnings).toEqual([expect.stringContaining('"a_3"')]);
  });

  test('is not passed over for lists or commas in the rows', async () => {
    expect(await outcomesOf(CSV, 'id,tags\nx,a|b|c|d\ny,e|f|g|h\nz,i|j|k|l')).toHaveLength(3);
    expect(await outcomesOf(CSV, 'name;price\nRye;1,5')).toEqual([{ name: 'Rye', price: '1,5' }]);
    const isRead = (name: string) => name === 'tags';
    expect(await outcomesOf(CSV, 'tags\na|b\nc|d', { isRead })).toEqual([{ tags: 'a|b' }, { tags: 'c|d' }]);
  });

  test('is found below a row that groups the columns', async () => {
    expect(await outcomesOf(CSV, 'Who,,,What\na,b,c,d\n1,2,3,4')).toEqual([{ a: '1', b: '2', c: '3', d: '4' }]);
    const isRead = (name: string) => name in ROWS[0];
    expect(await outcomesOf(CSV, `Grain,,Taste\n${CLEAN}`, { isRead })).toEqual(ROWS);
  });

  test('keeps its rows when a later one has too many cells', async () => {
    expect(await outcomesOf(CSV, 'name,note\nRye,dark\n\nSpelt,pale, sweet\nOat,soft')).toEqual([
      { name: 'Rye', note: 'dark' },
      expect.stringMatching(/^line 4: it has 3 cells, but there are 2 columns/),
      { name: 'Oat', note: 'soft' },
    ]);
  });

  test('alone, or an empty file, gives nothing', async () => {
    for (const text of ['', '\n', 'id,name']) expect(await outcomesOf(CSV, text)).toEqual([]);
  });
});

test('a row of totals is pointed out', async () => {
  expect((await documentsOf(CSV, `${CLEAN}Total,,2`))[2].warnings).toEqual([expect.stringContaining('totals')]);
});

describe('a stray quote', () => {
  test.each([
    ['that nothing closes', '0,"Oat,soft\n1,Rye,dark\n2,Spelt,'],
    ['before a quoted cell', '0,"Oat,soft\n1,"Rye",dark\n2,Spelt,'],
    ['after a backslash', '0,"Oat \\"x\\"",soft\n1,Rye,dark\n2,Spelt,'],
  ])('%s costs its own line', async (_name, rows) => {
    expect(await outcomesOf(CSV, `id,name,note\n${rows}`)).toEqual([
      expect.stringMatching(/^line 2: a quote/),
      ...ROWS,
    ]);
  });

  test('within a cell is text', async () => {
    expect(await outcomesOf(CSV, 'a,b\n12" pan,"Best" oat')).toEqual([{ a: '12" pan', b: '"Best" oat' }]);
  });

  test('that another one closes does not swallow rows unnoticed', async () => {
    const [{ warnings }] = await documentsOf(CSV, 'id,name,note\n1,"Oat,soft\n2,Rye,dark\n3,12",pan');
    expect(warnings).toEqual([expect.stringContaining('runs to line 4')]);
  });

  test('in a long file is given up at the limit', async () => {
    const documents = await documentsOf(CSV, `a,b\n1,"x\n${`2,${'y'.repeat(10_000)}\n`.repeat(4000)}`);
    expect(documents).toHaveLength(4001);
    expect(documents[0].error).toContain('limit of 16 million characters');
    expect(documents[4000].place).toBe('line 4002');
  });
});

describe('encodings', () => {
  const filler = 'plain,text\n'.repeat(20_000);

  test.each([
    ['windows-1252', 'Crème brûlée à 5 €, déjà prête'],
    ['windows-1251', 'Мельник встаёт рано, чтобы посмотреть на реку'],
    ['shift_jis', '粉屋は朝早く起きて、川を見に行きます'],
    ['windows-1252', 'Zoë Åström'],
    ['windows-1250', 'Łódź Wałęsa'],
    ['utf-8', 'Mühle 😀'],
  ])('%s is noticed however late it shows', async (encoding, text) => {
    const documents = await documentsOf(CSV, iconv.encode(`a,b\n${filler}x,"${text}"\n`, encoding));
    expect(documents.at(-1)).toMatchObject({ values: { a: 'x', b: text }, place: 'line 20002' });
  });

  test('a guess from a few characters is a warning', async () => {
    const [{ warnings }] = await documentsOf(CSV, Buffer.from('name\nMüller', 'latin1'));
    expect(warnings).toEqual([expect.stringContaining('read as Windows-1252')]);
  });

  test('a change of encoding is a warning on the rows that it spoils', async () => {
    const bytes = Buffer.concat([Buffer.from(`a,b\n${'é,ü\n'.repeat(20_000)}`), Buffer.from('é,x\n', 'latin1')]);
    const warned = (await documentsOf(CSV, bytes)).filter(({ warnings }) => warnings);
    expect(warned).toMatchObject([{ place: 'line 20002' }]);
  });

  test('can be stated, and binary data is refused', async () => {
    expect(await outcomesOf({ ...CSV, encoding: 'koi8-r' }, iconv.encode('a\nя', 'koi8-r'))).toEqual([{ a: 'я' }]);
    const binary = Buffer.from(Array.from({ length: 5000 }, (_, index) => (index * 7) % 251));
    await expect(outcomesOf(CSV, binary)).rejects.toThrow('binary data');
  });
});

test('an endless file gives batches, and is closed when the reader leaves', async () => {
  let isClosed = false;
  async function* pieces() {
    try {
      yield Buffer.from('a,b\n');
      for (;;) yield Buffer.from('1,2\n'.repeat(1000));
    } finally {
      isClosed = true;
    }
  }
  for await (const batch of parseMany(CSV, { name: 'a.csv', pieces: pieces() })) {
    expect(batch).toHaveLength(1000);
    break;
  }
  expect(isClosed).toBe(true);
});

test('an indexer takes the good rows and names the bad one', async () => {
  const fields = { name: 'Edm.String', note: 'Edm.String' };
  const project = await Project.open({ fields, configuration: CSV }, { 'a.csv': `${CLEAN}3,"Oat,soft\n` });
  const job = await project.run();
  expect(await project.entries()).toEqual(ROWS);
  expect(JSON.stringify(job.errors)).toMatch(/a\.csv, line 4.*a quote opens a cell/);
});
