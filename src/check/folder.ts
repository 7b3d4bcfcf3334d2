// Which files of a folder are definitions, and which of them count.

import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { GristmillError, hasCode, messageOf } from '../definitions/errors.js';
import { isPlainFile, KINDS, type Kind, kindOfFile } from '../definitions/file-names.js';
import type { Finding } from '../definitions/pipeline.js';
import { errorAt, warningAt } from '../definitions/schemas/remarks.js';
import { JsonFile, MAX_FILE_BYTES } from './json-file.js';
import type { Variables } from './variables.js';

export interface DefinitionFolder {
  /** By name, plain `KIND.json` first, less those whose definition another file overrides. */
  files: Record<Kind, JsonFile[]>;
  findings: Finding[];
}

export async function readFolder(folder: string, variables: Variables): Promise<DefinitionFolder> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    if (hasCode(error, 'ENOTDIR'))
      throw new GristmillError('invalid', `${folder} is a file: name the folder of definitions`);
    throw hasCode(error, 'ENOENT') ? new GristmillError('notFound', `There is no folder ${folder}`) : error;
  });
  const names = entries
    .filter((entry) => entry.isFile() || entry.isSymbolicLink())
    .map(({ name }) => name)
    .sort((a, b) => +isPlainFile(b) - +isPlainFile(a) || a.localeCompare(b, 'en', { numeric: true }));
  const findings: Finding[] = [];
  const files = {} as DefinitionFolder['files'];
  for (const kind of KINDS) {
    const all: JsonFile[] = [];
    for (const name of names.filter((one) => kindOfFile(one) === kind))
      all.push(await readJson(join(folder, name), variables));
    files[kind] = oneForEachName(all, findings);
  }
  return { files, findings };
}

async function readJson(path: string, variables: Variables): Promise<JsonFile> {
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((error: unknown) => {
    throw new GristmillError('unavailable', `${path} cannot be read: ${messageOf(error)}`, { cause: error });
  });
  return new JsonFile(path, bytes, variables);
}

export function nameIn(file: JsonFile): string | undefined {
  const { name } = Object(file.value);
  return typeof name === 'string' ? name : undefined;
}

function oneForEachName(files: readonly JsonFile[], findings: Finding[]): JsonFile[] {
  const groups = new Map<unknown, JsonFile[]>();
  for (const file of files) {
    const name = nameIn(file)?.toLowerCase() ?? file;
    groups.set(name, [...(groups.get(name) ?? []), file]);
  }
  return [...groups.values()].map(([first, ...rest]) => {
    if (rest.length === 0) return first;
    const also = `"${nameIn(first)}" is also defined in ${rest.map(({ path }) => basename(path)).join(', ')}`;
    const remark =
      isPlainFile(basename(first.path)) && !isPlainFile(basename(rest[0].path))
        ? warningAt(['name'], `${also}, which ${rest.length > 1 ? 'are' : 'is'} left out`)
        : errorAt(['name'], `${also}: give each its own name, or keep one`);
    findings.push(first.locate(remark));
    return first;
  });
}
