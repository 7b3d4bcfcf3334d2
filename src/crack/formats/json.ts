import type { DocumentBuilder } from '../builder.js';
import type { Reading } from '../format.js';

export const STRING_OR_NUMBER: RegExp = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Each value becomes a `path: value` line, and each record a paragraph. */
export async function read({ file, out }: Reading): Promise<void> {
  const text = await file.text();
  const whole = parse(text);
  if (whole !== undefined) {
    if (isObject(whole) && typeof whole.title === 'string') out.describe({ title: whole.title });
    write(whole, '', out);
  } else if (/^(\{.*\}|\[.*\])\s*$/m.test(text)) writeLines(text, out);
  else {
    out.warn('not valid JSON, so it was read as plain text');
    out.paragraph(text);
  }
}

/** JSON Lines, of which a log's last is often cut short. */
function writeLines(text: string, out: DocumentBuilder): void {
  const invalid: number[] = [];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const record = parse(line);
    if (record === undefined && line.trim()) invalid.push(index + 1);
    write(record ?? line, '', out);
    if (record !== undefined) out.endGroup();
  });
  if (invalid.length > 0) {
    out.warn(`lines that are not valid JSON were read as plain text: ${invalid.length}, from line ${invalid[0]}`);
  }
}

/** Numbers are kept as written: a long id would lose digits as a double. */
function parse(text: string): unknown {
  try {
    return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"${token}"`)));
  } catch {
    return undefined;
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function write(value: unknown, path: string, out: DocumentBuilder): void {
  if (Array.isArray(value) && value.some(isObject)) {
    for (const element of value) {
      out.endGroup();
      write(element, path, out);
    }
    out.endGroup();
  } else if (isObject(value) && !Array.isArray(value)) {
    for (const [key, member] of Object.entries(value)) write(member, path ? `${path}.${key}` : key, out);
  } else {
    const text = [value]
      .flat()
      .filter((one) => one !== null)
      .join(', ');
    if (text) out.item(path ? `${path}: ${text}` : text);
  }
}
