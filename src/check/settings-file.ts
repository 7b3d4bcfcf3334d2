import { z } from 'zod';
import { DefinitionError } from '../definitions/errors.js';
import { readDefinition } from '../definitions/schemas/read.js';
import { ignored, text } from '../definitions/schemas/values.js';
import { JsonFile } from './json-file.js';
import { gapError, Variables } from './variables.js';

const pairs = z.record(z.string(), text).optional();
const settings = z.strictObject({ $schema: ignored, mount: pairs, model: pairs });

/** Reads `gristmill.json`. It throws a `DefinitionError`. */
export function readSettings(
  path: string,
  bytes: Buffer,
): { mount?: Record<string, string>; model?: Record<string, string> } {
  const file = new JsonFile(path, bytes, new Variables(process.env));
  if (file.fault) throw new DefinitionError([file.fault]);
  const { value, remarks } = readDefinition(settings, file.value, ({ mount, model }) => ({ mount, model }));
  const errors = [...file.gaps.map(gapError), ...remarks];
  if (!value || errors.length > 0) throw new DefinitionError(file.locateAll(errors));
  return value;
}
