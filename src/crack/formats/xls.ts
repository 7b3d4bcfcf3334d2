import { readWorkbook } from '../containers/anydoc.js';
import { needsPassword } from '../failures.js';
import type { Reading } from '../format.js';

/** Record types of [MS-XLS]. */
const RECORD = { endOfGlobals: 0x0a, password: 0x2f, sheet: 0x85 };

export async function read({ file, out }: Reading): Promise<void> {
  const compound = await file.compound();
  out.describe(compound.properties());
  await readWorkbook(file.bytes, sheetNames(compound.stream('Workbook') ?? Buffer.alloc(0)), out);
}

function sheetNames(workbook: Buffer): string[] {
  const names: string[] = [];
  for (let at = 0; at + 4 <= workbook.length; at += 4 + workbook.readUInt16LE(at + 2)) {
    const type = workbook.readUInt16LE(at);
    if (type === RECORD.endOfGlobals) break;
    if (type === RECORD.password) throw needsPassword();
    if (type !== RECORD.sheet) continue;
    const [length, isWide] = [workbook[at + 10], workbook[at + 11] & 1];
    names.push(workbook.toString(isWide ? 'utf16le' : 'latin1', at + 12, at + 12 + length * (isWide ? 2 : 1)));
  }
  return names;
}
