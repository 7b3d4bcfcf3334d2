import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Project, skill } from '../support/definitions.js';
import { BOOKS, blobs, book, column, filesIn, image, inputs, projecting, query, storeOf, table } from './support.js';

async function projected(definitions: object, documents: Record<string, object | string>) {
  const files = Object.entries(documents).map(([name, one]) => [
    name,
    typeof one === 'string' ? one : JSON.stringify(one),
  ]);
  const project = await Project.open(definitions, Object.fromEntries(files));
  const report = await project.run();
  expect(report.errors).toEqual([]);
  return { project, store: storeOf(project), warnings: report.warnings.map(({ message }) => message).join('\n') };
}

const columnsOf = (store: string, name: string) =>
  column(store, `SELECT name FROM pragma_table_info('${name}') WHERE name NOT LIKE '%Key' OR name LIKE '${name}%'`);

describe('tables', () => {
  const REVIEW = {
    id: 'r1',
    shape: {
      hotel: 'Quay',
      tags: ['sea', 'quiet'],
      pages: [
        { text: 'one', keyPhrases: ['bed', 'view'] },
        { text: 'two', keyPhrases: ['staff'] },
      ],
    },
  };

  test('a shape is sliced into tables that join on their generated keys', async () => {
    const tables = [
      table('Reviews', '/document/shape', { generatedKeyName: 'Id', referenceKeyName: 'ReviewId' }),
      table('Pages', '/document/shape/pages/*', { generatedKeyName: 'PageId' }),
      table('Phrases', '/document/shape/pages/*/keyPhrases/*'),
    ];
    const other = { id: 'r2', shape: { hotel: 'Mill', pages: [{ text: 'three', keyPhrases: ['noise'] }] } };
    const { store } = await projected(projecting([{ tables }]), { 'a.json': REVIEW, 'b.json': other });
    expect(
      column(
        store,
        `SELECT hotel || ' ' || text || ' ' || keyPhrases FROM Reviews JOIN Pages ON ReviewId = Id
         JOIN Phrases USING (PageId) ORDER BY Reviews.PartitionKey, PhrasesKey`,
      ),
    ).toEqual(['Quay one bed', 'Quay one view', 'Quay two staff', 'Mill three noise']);
    expect(columnsOf(store, 'Reviews')).toEqual(['Id', 'hotel', 'tags']);
    expect(columnsOf(store, 'Pages')).toEqual(['PageId', 'ReviewId', 'text']);
    expect(column(store, "SELECT tags FROM Reviews WHERE PartitionKey = 'r1'")).toEqual(['["sea","quiet"]']);
    expect(query(store, "EXPLAIN QUERY PLAN SELECT * FROM Phrases WHERE PageId = ''")[0].detail).toMatch(/USING INDEX/);
  });

  test('inline shapes are related through the tree, and groups are isolated', async () => {
    const split = skill(
      'Text.SplitSkill',
      { text: '/document/text' },
      { textItems: 'pages' },
      {
        context: '/document/text',
        textSplitMode: 'sentences',
      },
    );
    const documents = { tableName: 'Docs', sourceContext: '/document', inputs: inputs({ name: '/document/id' }) };
    const pages = (tableName: string) => ({
      tableName,
      sourceContext: '/document/text/pages/*',
      inputs: inputs({ page: '/document/text/pages/*', of: '/document/id' }),
    });
    const { store } = await projected(
      projecting([{ tables: [documents, pages('Pages')] }, { tables: [pages('Apart')] }], {}, { skills: [split] }),
      { 'a.json': { id: 'a', text: 'First one. Second one.' } },
    );
    expect(column(store, 'SELECT name || trim(page) FROM Docs JOIN Pages USING (DocsKey) ORDER BY PagesKey')).toEqual([
      'aFirst one.',
      'aSecond one.',
    ]);
    expect(columnsOf(store, 'Apart')).toEqual(['ApartKey', 'page', 'of']);
  });

  test('a list without a star is one row, and paths may differ by letter case', async () => {
    const tables = [
      table('Reviews', '/document/shape'),
      table('Tags', '/document/shape/tags'),
      table('Phrases', '/document/Shape/Pages/*/keyphrases/*'),
    ];
    const { store, warnings } = await projected(projecting([{ tables }]), { 'a.json': REVIEW });
    expect(column(store, 'SELECT tags FROM Tags')).toEqual(['["sea","quiet"]']);
    expect(column(store, 'SELECT pages FROM Reviews')).toEqual(['[{"text":"one"},{"text":"two"}]']);
    expect(column(store, 'SELECT keyphrases FROM Phrases JOIN Reviews USING (ReviewsKey)')).toHaveLength(3);
    expect(warnings).toMatch(/"Shape", so "shape" was used/);
  });

  test('names stay names, and one that is taken gives way', async () => {
    const shape = { 'a"); DROP TABLE x; --': 1, Name: 'upper', name: 'lower', HotelId: 7, RowKey: 'mine', '': 'none' };
    const { store, warnings } = await projected(
      projecting([{ tables: [table('Order', '/document/shape', { generatedKeyName: 'HotelId' })] }]),
      { 'a.json': { id: 'a', shape } },
    );
    const [row] = query(store, 'SELECT * FROM "Order"');
    expect(row).toMatchObject({ 'a"); DROP TABLE x; --': 1, Name: 'upper', name_2: 'lower', HotelId_2: 7, _: 'none' });
    expect(row).toMatchObject({ HotelId: row.RowKey, RowKey_2: 'mine' });
    expect(warnings).toMatch(/"HotelId" is taken, so that column is "HotelId_2"/);
  });

  test('columns are typed, and no value is converted or cut', async () => {
    const long = 'x'.repeat(50_000);
    const { store } = await projected(projecting([{ tables: [table('Rows', '/document/shape')] }]), {
      'a.json': { id: 'a', shape: { text: '007', number: 1, mixed: 5, flag: true } },
      'b.json': { id: 'b', shape: { text: long, number: 2.5, mixed: '05', flag: false } },
    });
    expect(
      query(store, 'SELECT text, number, mixed, typeof(mixed) AS kind, flag FROM Rows ORDER BY PartitionKey'),
    ).toEqual([
      { text: '007', number: 1, mixed: 5, kind: 'integer', flag: 1 },
      { text: long, number: 2.5, mixed: '05', kind: 'text', flag: 0 },
    ]);
    expect(column(store, "SELECT type FROM pragma_table_info('Rows') WHERE name IN ('text', 'number')")).toEqual([
      'TEXT',
      'NUMERIC',
    ]);
  });

  test('a source that matches nothing leaves an empty table and a warning', async () => {
    const { store, warnings } = await projected(projecting([BOOKS]), { 'a.json': { id: 'a', book: { title: 'A' } } });
    expect(query(store, 'SELECT PageId, BookId FROM Pages')).toEqual([]);
    expect(warnings).toContain('table "Pages" gets nothing, as /document/book/pages/* is missing');
  });
});

describe('objects and files', () => {
  test('an object is whole, images are in the folder of their key, and all is private', async () => {
    const { store } = await projected(projecting([{ ...BOOKS, tables: [] }, { tables: BOOKS.tables }]), {
      'a.json': book('a', 'A', ['one'], ['first', 'second']),
    });
    const files = filesIn(store);
    const object = Object.keys(files).find((name) => /^books\/a\/\w+\.json$/.test(name))!;
    expect(JSON.parse(files[object]!)).toEqual({ title: 'A', pages: [{ text: 'one' }] });
    expect(files).toMatchObject({
      'images/a/normalized_images_0.jpg': 'first',
      'images/a/normalized_images_1.jpg': 'second',
    });
    for (const name of ['', 'tables.db', ...Object.keys(files)])
      expect(statSync(join(store, name)).mode & 0o077).toBe(0);
  });

  test('a row leads to the blobs made of its nodes', async () => {
    const shaper = {
      ...skill('Util.ShaperSkill', {}, { output: 'cross' }),
      inputs: [
        {
          name: 'images',
          sourceContext: '/document/normalized_images/*',
          inputs: inputs({ image: '/document/normalized_images/*', width: '/document/normalized_images/*/width' }),
        },
      ],
    };
    const group = {
      tables: [table('Cross', '/document/cross/images/*', { generatedKeyName: 'CrossId' })],
      objects: [blobs('widths', '/document/cross/images/*/width', { generatedKeyName: 'size' })],
      files: [blobs('images', '/document/cross/images/*/image')],
    };
    const { store } = await projected(
      projecting([group], { parameters: { synthesizeGeneratedKeyName: true } }, { skills: [shaper] }),
      { 'a.json': book('a', 'A', [], ['first', 'second']) },
    );
    const rows = query(store, 'SELECT * FROM "Cross" ORDER BY CrossId');
    expect(rows.map((row) => readFileSync(join(store, row.imagesKey), 'utf8'))).toEqual(['first', 'second']);
    const { size, CrossId, image } = rows[1];
    expect(JSON.parse(readFileSync(join(store, size), 'utf8'))).toEqual({ size, CrossId, width: 1 });
    expect(JSON.parse(image)).toEqual({ width: 1, height: 1 });
  });

  test.each([
    ['a', 'normalized_images'],
    ['k'.repeat(900), 'normalized_images'],
    ['a', 'pictures'],
  ])('imagePath names the file for skills and index projections (%#)', async (id, list) => {
    const each = `/document/${list}/*`;
    const shaper = skill(
      'Util.ShaperSkill',
      { copy: each, path: `='images/' + $(${each}/imagePath)` },
      { output: 'shaped' },
      { context: each },
    );
    const mappings = inputs({
      own: `${each}/imagePath`,
      copied: `${each}/shaped/copy/imagePath`,
      built: `${each}/shaped/path`,
    });
    const indexProjections = {
      selectors: [{ targetIndexName: 'items', parentKeyFieldName: 'parent', sourceContext: each, mappings }],
      parameters: { projectionMode: 'skipIndexingParentDocuments' },
    };
    const fields = { parent: { filterable: true }, own: 'Edm.String', copied: 'Edm.String', built: 'Edm.String' };
    const { project, store } = await projected(
      projecting(
        [{ files: [blobs('images', `${each}/shaped/copy`)] }],
        {},
        { skills: [shaper], fields, skillset: { indexProjections } },
      ),
      { 'a.json': { id, [list]: [image('first'), image('second')] } },
    );
    const entries = await project.entries();
    expect(entries.map(({ built }) => readFileSync(join(store, built), 'utf8')).sort()).toEqual(['first', 'second']);
    for (const { own, copied, built } of entries) expect([`images/${own}`, copied]).toEqual([built, own]);
  });

  test('a file that is no image is not saved as one', async () => {
    const { store, warnings } = await projected(projecting([{ files: [blobs('images', '/document/file')] }]), {
      'a.json': { id: 'a', file: { $type: 'file', data: btoa('%PDF-1.7') } },
    });
    expect(filesIn(store)).toEqual({ images: null });
    expect(warnings).toContain('/document/file is not a normalized image');
  });

  test('a container that would leave the folder is refused', async () => {
    const project = await Project.open(projecting([{ objects: [blobs('../out', '/document/book')] }]), {
      'a.json': book('a', 'A'),
    });
    const message = await project.run().then(({ errors }) => errors[0].message, String);
    expect(message).toMatch(/\.\.\/out|storageContainer/);
    expect(() => statSync(join(storeOf(project), '../out'))).toThrow();
  });
});
