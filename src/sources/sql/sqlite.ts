import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { GristmillError } from '../../definitions/errors.js';
import { ConnectionString } from '../connection-string.js';
import { canonicalPath } from '../paths.js';
import type { Connect, Reading, Row } from './database.js';
import { quoting } from './names.js';
import { flagOf, JSON_TEXT, PLAIN, timeOf } from './values.js';

const quote = quoting('"');

export const connect: Connect = async (text, { baseFolder, timeoutMs }) => {
  const file = canonicalPath(resolve(baseFolder, pathOf(text)));
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new GristmillError('notFound', `the file ${file} does not exist`);
  const database = new Sqlite(file, { readonly: true, timeout: timeoutMs });
  let running: IterableIterator<unknown> | undefined;
  return {
    address: file,
    quote,
    placeholder: '?',
    async findTable(names) {
      const described = database
        .prepare('SELECT name, type, pk FROM pragma_table_xinfo(?, ?) WHERE hidden <> 1')
        .all(names.at(-1), names.at(-2) ?? 'main') as { name: string; type: string; pk: number }[];
      const columns = described.map(({ name, type, pk }) => ({ ...readingOf(type), name, type, isKey: pk > 0 }));
      return columns.length > 0 ? { name: names.map(quote).join('.'), columns } : undefined;
    },
    async *rows(sql, parameter) {
      const statement = database.prepare(sql).raw().safeIntegers();
      running = parameter === undefined ? statement.iterate() : statement.iterate(parameter);
      yield* running as Iterable<Row>;
    },
    async close() {
      running?.return?.();
      database.close();
    },
  };
};

/** From a path, a `file:` or `sqlite:` URL, or `Data Source=…`. */
function pathOf(text: string): string {
  const url = text.match(/^(?:file|sqlite3?):(?:\/\/)?([^?]*)/i);
  if (url) return decodeURIComponent(url[1]);
  if (!/(^|;)\s*(data ?source|filename)\s*=/i.test(text)) return text;
  const pairs = new ConnectionString(text);
  const path = pairs.require('Data Source', 'Filename');
  pairs.refuseOthers(['Mode', 'Cache', 'Version', 'Pooling', 'Read Only', 'Foreign Keys', 'FailIfMissing']);
  return path;
}

/** A declared type is a hint: any column may hold anything. Times compare as what is stored, so they are counters. */
function readingOf(type: string): Reading {
  if (/^bool/i.test(type)) return { toJson: flagOf };
  if (/^(date|timestamp)/i.test(type)) return { toJson: timeOf };
  return /^json/i.test(type) ? JSON_TEXT : PLAIN;
}
