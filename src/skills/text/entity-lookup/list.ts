// The list of entities to look for: its schema, and reading it from a file or a URL.
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import Papa from 'papaparse';
import { z } from 'zod';
import { decodeText } from '../../../crack/decode.js';
import { withUnixLineEnds } from '../../../crack/line-ends.js';
import { GristmillError } from '../../../definitions/errors.js';
import { flag, integer, text } from '../../../definitions/schemas/values.js';
import { fetchOk, reasonOf, withRetries } from '../../../models/http.js';
import { canonicalPath, isWithin } from '../../../sources/paths.js';

const MOST_MEGABYTES = 32;
const TIMEOUT_MS = 60_000;
const DELIMITERS = ['\t', ';', ','];
/** Excel's way to state the delimiter. */
const DELIMITER_LINE = /^"?sep=(.)"?\n/i;

export const editDistance = integer(0, 5);
const label = z.union([z.string(), z.number().transform(String)]).nullish();
const matching = {
  caseSensitive: flag.nullish(),
  accentSensitive: flag.nullish(),
  fuzzyEditDistance: editDistance.nullish(),
};

export const entityListSchema = z.array(
  z.strictObject({
    name: text,
    id: label,
    description: label,
    type: label,
    subtype: label,
    ...matching,
    defaultCaseSensitive: matching.caseSensitive,
    defaultAccentSensitive: matching.accentSensitive,
    defaultFuzzyEditDistance: matching.fuzzyEditDistance,
    aliases: z.array(z.strictObject({ text, ...matching })).nullish(),
  }),
);

export type Entity = z.infer<typeof entityListSchema>[number];

export function isWebAddress(uri: string): boolean {
  return /^https?:\/\//i.test(uri);
}

export async function readEntityList(uri: string, baseFolder: string, signal?: AbortSignal): Promise<Entity[]> {
  // Without the query and the password, which may be secret.
  const name = isWebAddress(uri) ? uri.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//') : uri;
  try {
    const bytes = isWebAddress(uri) ? await download(uri, signal) : await readWithin(baseFolder, uri);
    const content = withUnixLineEnds(decodeText(bytes));
    const isJson = /\.jsonc?$/i.test(name) || (!/\.[ct]sv$/i.test(name) && /^\s*(?:[[{]|\/[/*])/.test(content));
    const entities = isJson ? fromJson(content) : fromCsv(content);
    if (entities.length === 0) throw new Error('it holds no entities');
    return entities;
  } catch (error) {
    const reason = error instanceof z.ZodError ? describeIssue(error.issues[0]) : reasonOf(error);
    const code = isWebAddress(uri) ? 'unavailable' : 'invalid';
    throw new GristmillError(code, `Cannot read the entity list ${name}: ${reason}`);
  }
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `at ${z.core.toDotPath(path)}: ${message}` : message;
}

async function download(uri: string, signal?: AbortSignal): Promise<Buffer> {
  // fetch would repeat such a URL in its error.
  if (!URL.canParse(uri) || new URL(uri).username || new URL(uri).password) {
    throw new Error('the URL is not valid, or holds a user name or password');
  }
  return withRetries(async () => {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetchOk(uri, { signal: AbortSignal.any(signal ? [timeout, signal] : [timeout]) });
    const pieces: Uint8Array[] = [];
    let size = 0;
    for await (const piece of response.body ?? []) {
      size += piece.length;
      checkSize(size);
      pieces.push(piece);
    }
    return Buffer.concat(pieces);
  }, signal);
}

async function readWithin(folder: string, uri: string): Promise<Buffer> {
  const path = canonicalPath(/^file:/i.test(uri) ? fileURLToPath(uri) : resolve(folder, uri));
  if (!isWithin(path, canonicalPath(folder))) throw new Error('it is outside the folder of the definitions');
  checkSize((await stat(path)).size);
  return readFile(path);
}

function checkSize(bytes: number): void {
  if (bytes > MOST_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MOST_MEGABYTES} MB`);
}

function fromJson(content: string): Entity[] {
  const errors: ParseError[] = [];
  const value = parse(content, errors, { allowTrailingComma: true });
  if (errors.length === 0) return entityListSchema.parse(value);
  throw new Error(`line ${lineAt(content, errors[0].offset)} is not JSON (${printParseErrorCode(errors[0].error)})`);
}

/** Rows differ in length, so the delimiter is the one that most lines have. */
function fromCsv(whole: string): Entity[] {
  const content = whole.replace(DELIMITER_LINE, '');
  const lines = content.replace(/"[^"\n]*"/g, '').split('\n');
  const linesWith = (mark: string) => lines.filter((line) => line.includes(mark)).length;
  const delimiter =
    DELIMITER_LINE.exec(whole)?.[1] ??
    DELIMITERS.reduce((best, mark) => (linesWith(mark) > linesWith(best) ? mark : best));
  // Azure's example has a space after each comma, which would hide a quote from the parser.
  const tight = content.replace(/(?<=^|[,;\t]) +"/gm, '"');
  const { data, errors } = Papa.parse<string[]>(tight, { delimiter, newline: '\n' });
  if (errors.length > 0) throw new Error(`line ${lineAt(tight, errors[0].index ?? 0)} has a quote that is not closed`);
  const rows = data.map((row) => row.map((cell) => cell.trim()).filter(Boolean)).filter((row) => row.length > 0);
  return rows
    .filter((row) => !isHeader(row))
    .map(([name, ...aliases]) => ({ name, aliases: aliases.map((text) => ({ text })) }));
}

function isHeader([name, ...others]: string[]): boolean {
  return (
    /^(name|entity)$/i.test(name) && others.length > 0 && others.every((cell) => /^alias(es)?[ _]?\d*$/i.test(cell))
  );
}

function lineAt(content: string, offset: number): number {
  return content.slice(0, offset).split('\n').length;
}
