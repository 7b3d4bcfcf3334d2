import iconv from 'iconv-lite';
import { readWithAnydoc } from '../containers/anydoc.js';
import { encodingOfCodepage } from '../containers/compound-file.js';
import type { Reading } from '../format.js';

export async function read({ file, out }: Reading): Promise<void> {
  const bytes = file.bytes.subarray(file.bytes.indexOf('{'));
  const head = bytes.toString('latin1', 0, 262_144);
  const encoding = encodingOfCodepage(Number(/\\ansicpg(\d+)/.exec(head)?.[1] ?? 1252));
  for (const name of ['title', 'author', 'subject', 'keywords']) {
    const value = new RegExp(`\\{\\\\${name} ([^{}]*)\\}`).exec(head)?.[1];
    if (value) out.describe({ [name]: unescaped(value, encoding) });
  }
  await readWithAnydoc(bytes, 'rtf', out);
}

function unescaped(value: string, encoding: string): string {
  return value
    .replace(/\\u(-?\d+) ?(?:\\'..|[^\\])?/g, (_, code: string) => String.fromCharCode(Number(code)))
    .replace(/(?:\\'[\da-f]{2})+/gi, (run) => iconv.decode(Buffer.from(run.replaceAll("\\'", ''), 'hex'), encoding))
    .replace(/\\[a-z]+-?\d* ?/g, '');
}
