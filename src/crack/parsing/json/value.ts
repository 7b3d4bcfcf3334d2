// From JSON text to documents, for all three JSON modes.
import { printParseErrorCode, visit } from 'jsonc-parser';
import { GristmillError } from '../../../definitions/errors.js';
import { STRING_OR_NUMBER } from '../../formats/json.js';

const MOST_NESTING = 100;

/** An integer that a double cannot hold becomes a string of its digits. `firstLine` is for messages. */
export function parseJson(text: string, firstLine: number): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw syntaxError(text, firstLine);
  }
  if (!hasLongNumber(value, 0)) return value;
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (losesDigits(token) ? `"${token}"` : token)));
}

function losesDigits(token: string): boolean {
  if (token[0] === '"') return false;
  return /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : !Number.isFinite(Number(token));
}

/** It also enforces the limit of nesting. */
function hasLongNumber(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (depth >= MOST_NESTING) throw tooDeep();
  let isFound = false;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (hasLongNumber(member, depth + 1)) isFound = true;
  }
  return isFound;
}

function tooDeep(): GristmillError {
  return new GristmillError('corrupt', `it is nested deeper than the limit of ${MOST_NESTING} levels`);
}

/** The engine's own message has no line, and quotes the text. */
function syntaxError(text: string, firstLine: number): unknown {
  let depth = 0;
  function enter(): void {
    if (++depth > MOST_NESTING) throw tooDeep();
  }
  const leave = (): number => depth--;
  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: leave,
        onArrayEnd: leave,
        onError(code, _offset, _length, line, column) {
          const name = printParseErrorCode(code);
          const cause = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
          const place = line > 0 ? `line ${firstLine + line}, column ${column + 1}` : `its character ${column + 1}`;
          const hint = name === 'EndOfFileExpected' ? '. For an object on each line, set parsingMode to jsonLines' : '';
          throw new GristmillError('corrupt', `it is not valid JSON: ${cause} at ${place}${hint}`);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    return error;
  }
  return new GristmillError('corrupt', 'it is not valid JSON');
}

/** The names that a `documentRoot` leads through. */
export function stepsOf(documentRoot: string = ''): string[] {
  const steps = documentRoot.split('/').filter((step) => step !== '');
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function valueAt(value: unknown, steps: readonly string[]): unknown {
  return steps.reduce((parent, step) => {
    const isParent = typeof parent === 'object' && parent !== null;
    if (isParent && Object.hasOwn(parent, step)) return (parent as Record<string, unknown>)[step];
    throw missingRoot(step, isParent ? Object.keys(parent) : []);
  }, value);
}

export const MOST_NAMES_SHOWN: number = 10;

export function missingRoot(step: string, names: readonly string[]): GristmillError {
  const others = names.length > 0 ? `, only ${names.slice(0, MOST_NAMES_SHOWN).join(', ')}` : '';
  return new GristmillError('corrupt', `documentRoot matches nothing: there is no "${step}"${others}`);
}

export function asDocument(value: unknown): Record<string, unknown> {
  if (Array.isArray(value)) {
    throw new GristmillError(
      'corrupt',
      'it is an array, not an object. The parsingMode for an array of objects is jsonArray',
    );
  }
  if (typeof value === 'object' && value !== null) return value as Record<string, unknown>;
  throw new GristmillError('corrupt', `it is ${value === null ? 'null' : `a ${typeof value}`}, not an object`);
}
