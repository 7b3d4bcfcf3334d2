import { GristmillError } from '../definitions/errors.js';

export type Token = { text: string; offset: number } & (
  | { kind: 'literal'; value: unknown }
  | { kind: 'path'; path: string }
  | { kind: 'symbol' }
  | { kind: 'end' }
);

const SIMPLE_TOKEN =
  /(?<number>(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?)|(?<word>\p{L}+)|[<>=!]=|&&|\|\||[-+*/%<>!^?:,()[\]]/iuy;
const CONSTANTS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }));
const CONTROL_ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** `offset` counts from 0, at the `=`. */
export function expressionError(offset: number, problem: string): GristmillError {
  return new GristmillError('invalid', `Invalid expression at character ${offset + 1}: ${problem}`);
}

/** The tokens after the leading `=`. The last is the end. */
export function tokenizeExpression(source: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 1; offset < source.length; ) {
    if (/\s/.test(source[offset])) {
      offset++;
      continue;
    }
    const token = tokenAt(source, offset);
    tokens.push(token);
    offset += token.text.length;
  }
  tokens.push({ kind: 'end', text: '', offset: source.length });
  return tokens;
}

function tokenAt(source: string, offset: number): Token {
  if (`'"`.includes(source[offset])) return stringAt(source, offset);
  if (source.startsWith('$(', offset)) return pathAt(source, offset);
  if (source.startsWith('/document', offset))
    throw expressionError(offset, 'a path goes in $(…), as in $(/document/name)');
  SIMPLE_TOKEN.lastIndex = offset;
  const match = SIMPLE_TOKEN.exec(source);
  if (!match) throw expressionError(offset, adviceFor(source[offset]));
  const { 0: text, groups: { number, word } = {} } = match;
  if (!number && !word) return { kind: 'symbol', text, offset };
  const value = number ? Number(number) : CONSTANTS.get(word.toLowerCase());
  if (value === Infinity) throw expressionError(offset, 'this number is too large');
  if (value !== undefined) return { kind: 'literal', value, text, offset };
  throw expressionError(
    offset,
    `"${word}" is not expected; text goes in quotes, and the operators are symbols such as &&`,
  );
}

function adviceFor(character: string): string {
  if ('=&|'.includes(character)) return `write "${character}${character}", not "${character}"`;
  if ('“”‘’'.includes(character)) return "strings go in plain quotes, as in 'text'";
  return `"${character}" is not expected`;
}

/** A backslash that starts no escape stands for itself, as in a pattern or a Windows path. */
function stringAt(source: string, offset: number): Token {
  let end = offset + 1;
  for (; source[end] !== source[offset]; end += source[end] === '\\' ? 2 : 1) {
    if (end >= source.length) throw expressionError(offset, 'this string is never closed');
  }
  const value = source
    .slice(offset + 1, end)
    .replace(/\\(?:u([\da-fA-F]{4})|([nrtbf'"\\/]))/g, (_escape, code: string | undefined, character: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (CONTROL_ESCAPES[character] ?? character),
    );
  return { kind: 'literal', value, text: source.slice(offset, end + 1), offset };
}

/** Parentheses within it pair up, as in the column name `Price (USD)`. */
function pathAt(source: string, offset: number): Token {
  let end = offset + 2;
  for (let open = 1; open > 0; end++) {
    if (end === source.length) throw expressionError(offset, 'this "$(" is never closed');
    if (source[end] === '(') open++;
    else if (source[end] === ')') open--;
  }
  return { kind: 'path', path: source.slice(offset + 2, end - 1), text: source.slice(offset, end), offset };
}
