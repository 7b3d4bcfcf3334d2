import type { Reading } from '../format.js';

export async function read({ file, out }: Reading): Promise<void> {
  out.paragraph(await file.text());
}
