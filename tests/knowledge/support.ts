import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { DELETES, type Overrides, type Project } from '../support/definitions.js';

export const table = (tableName: string, source: string, rest: object = {}) => ({ tableName, source, ...rest });
export const blobs = (storageContainer: string, source: string, rest: object = {}) => ({
  storageContainer,
  source,
  ...rest,
});
export const inputs = (sources: Record<string, string>) =>
  Object.entries(sources).map(([name, source]) => ({ name, source }));

/** Books and their pages as tables, each book as an object, and the images as files. */
export const BOOKS = {
  tables: [
    table('Books', '/document/book', { generatedKeyName: 'BookId' }),
    table('Pages', '/document/book/pages/*', { generatedKeyName: 'PageId' }),
  ],
  objects: [blobs('books', '/document/book')],
  files: [blobs('images', '/document/normalized_images/*')],
};

/** JSON files, a document each, projected in these groups. */
export function projecting(projections: object[], store: object = {}, rest: Overrides = {}): Overrides {
  return {
    configuration: { parsingMode: 'json' },
    datasource: DELETES,
    ...rest,
    skillset: { knowledgeStore: { projections, ...store }, ...rest.skillset },
  };
}

export const image = (bytes: string) => ({ data: Buffer.from(bytes).toString('base64'), width: 1, height: 1 });

export function book(id: string, title: unknown, pages: string[] = [], images: string[] = []): string {
  return JSON.stringify({
    id,
    book: { title, pages: pages.map((text) => ({ text })) },
    normalized_images: images.map(image),
  });
}

export const storeOf = (project: Project) => join(project.root, '.gristmill/knowledge/skills');

export function withDatabase<Result>(file: string, use: (database: Database.Database) => Result): Result {
  const database = new Database(file, { fileMustExist: true });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export function query(folder: string, statement: string): any[] {
  return withDatabase(join(folder, 'tables.db'), (database) => database.prepare(statement).all());
}

/** The first column of each row. */
export const column = (folder: string, statement: string) =>
  query(folder, statement).map((row) => Object.values(row)[0]);

export function waitingPayloads(project: Project): number {
  return withDatabase(join(project.root, '.gristmill/gristmill.db'), (database) =>
    Number(database.prepare('SELECT count(*) FROM knowledge_payloads').pluck().get()),
  );
}

/** Each file's text, and null for each folder. */
export function filesIn(folder: string): Record<string, string | null> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name !== 'tables.db');
  const read = (path: string) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : null);
  return Object.fromEntries(names.map((name) => [name, read(join(folder, name))]));
}

/** All of a local store but the order of its columns. */
export function contentsOf(folder: string) {
  if (!existsSync(folder)) return { tables: {}, files: {} };
  const hasTables = existsSync(join(folder, 'tables.db'));
  const names = hasTables ? column(folder, "SELECT name FROM sqlite_schema WHERE type = 'table'") : [];
  const tables = names.map((name) => [
    name,
    {
      columns: query(folder, `SELECT name, type FROM pragma_table_info('${name}') ORDER BY name`),
      rows: query(folder, `SELECT * FROM "${name}" ORDER BY RowKey`),
    },
  ]);
  return { tables: Object.fromEntries(tables), files: filesIn(folder) };
}

/** What a first run makes of the project's documents and definitions. */
export async function freshContents(project: Project) {
  const knowledgeStore = join(project.root, `fresh-${crypto.randomUUID()}`);
  await (await project.afresh()).run({ knowledgeStore });
  return contentsOf(knowledgeStore);
}
