import iconv from 'iconv-lite';
import { readWithAnydoc } from '../containers/anydoc.js';
import { encodingOfCodepage } from '../containers/compound-file.js';
import type { Reading } from '../format.js';

const MARGIN_GROUP = /(?<!\\)\{\\(?:header|footer)[lrf]?(?![a-z]) ?/g;

export async function read({ file, out }: Reading): Promise<void> {
  const source = file.bytes.toString('latin1', file.bytes.indexOf('{'));
  const head = source.slice(0, 262_144);
  const encoding = encodingOfCodepage(Number(/\\ansicpg(\d+)/.exec(head)?.[1] ?? 1252));
  for (const name of ['title', 'author', 'subject', 'keywords']) {
    const value = new RegExp(`\\{\\\\${name} ([^{}]*)\\}`).exec(head)?.[1];
    if (value) out.describe({ [name]: unescaped(value, encoding) });
  }
  // The library skips page headers and footers, but reads them as plain groups.
  await readWithAnydoc(Buffer.from(source.replace(MARGIN_GROUP, '{'), 'latin1'), 'rtf', out);
}

function unescaped(value: string, encoding: string): string {
  return value
    .replace(/\\u(-?\d+) ?(?:\\'..|[^\\])?/g, (_, code: string) => String.fromCharCode(Number(code)))
    .replace(/(?:\\'[\da-f]{2})+/gi, (run) => iconv.decode(Buffer.from(run.replaceAll("\\'", ''), 'hex'), encoding))
    .replace(/\\[a-z]+-?\d* ?/g, '');
}
