import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import type { ModelFiles } from './folder.js';

/** A missing file reads as an empty object. */
export async function readConfig<Config>(files: ModelFiles, file: string, schema: z.ZodType<Config>): Promise<Config> {
  const text = files.has(file) ? await readFile(await files.pathOf(file), 'utf8') : '{}';
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new GristmillError('corrupt', `Cannot read ${file} of the model ${files.name}: ${reason}`, { cause: error });
  }
}
