import { readWorkbook } from '../containers/anydoc.js';
import { coreProperties } from '../containers/ooxml.js';
import type { Reading } from '../format.js';

export async function read({ file, out }: Reading): Promise<void> {
  out.describe(await coreProperties(await file.zip()));
  await readWorkbook(file.bytes, [], out);
}
