import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ModelRecord } from '../../definitions/model.js';
import { digestOf } from '../digest.js';

/** What a reference last resolved to, for any index. */
export async function recallRecord(modelsFolder: string, reference: string): Promise<ModelRecord | undefined> {
  const path = recordPath(modelsFolder, reference);
  return existsSync(path) ? JSON.parse(await readFile(path, 'utf8')) : undefined;
}

export async function rememberRecord(modelsFolder: string, record: ModelRecord): Promise<void> {
  const path = recordPath(modelsFolder, record.reference);
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, JSON.stringify(record, null, 2), { flush: true });
  await rename(draft, path);
}

function recordPath(modelsFolder: string, reference: string): string {
  return join(modelsFolder, 'records', `${digestOf(reference)}.json`);
}
