// What the operators of expressions do. A CSV file holds only text, so text that spells a number or a boolean
// counts as one wherever one is needed.
import { isDeepStrictEqual } from 'node:util';

/** The result for operands that an operator cannot take. */
export const UNFIT = Symbol('unfit');
type Unfit = typeof UNFIT;

export interface BinaryOperator {
  apply(left: unknown, right: unknown): unknown;
  /** A left operand of this truth is the result, and the right one is not evaluated. */
  settledBy?: boolean;
}

const NUMERAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** Empty text has no value. */
function toNumber(value: unknown): number | null | Unfit {
  if (typeof value === 'number' || value === null) return value;
  if (typeof value !== 'string') return UNFIT;
  const text = value.trim();
  if (text === '') return null;
  return NUMERAL.test(text) ? Number(text) : UNFIT;
}

/** Null is false. */
export function toTruth(value: unknown): boolean | Unfit {
  if (typeof value !== 'string') return typeof value === 'boolean' || value === null ? value === true : UNFIT;
  const text = value.trim().toLowerCase();
  return text === 'true' || text === 'false' || text === '' ? text === 'true' : UNFIT;
}

function logical(combine: (a: boolean, b: boolean) => boolean, settledBy?: boolean): BinaryOperator {
  return {
    settledBy,
    apply(left, right) {
      const a = toTruth(left);
      const b = toTruth(right);
      return a === UNFIT || b === UNFIT ? UNFIT : combine(a, b);
    },
  };
}

function equals(left: unknown, right: unknown): boolean {
  if (typeof left === 'object' || typeof right === 'object') return isDeepStrictEqual(left, right);
  if (typeof left === typeof right) return left === right;
  const [text, other] = typeof left === 'string' ? [left, right] : [right, left];
  if (typeof text !== 'string' || text.trim() === '') return false;
  return (typeof other === 'number' ? toNumber(text) : toTruth(text)) === other;
}

/** Nothing is above or below null. */
function ordering(compare: <Value>(a: Value, b: Value) => boolean): BinaryOperator {
  return {
    apply(left, right) {
      const a = toNumber(left);
      const b = toNumber(right);
      if (typeof a === 'number' && typeof b === 'number') return compare(a, b);
      if (a === null || b === null) return false;
      return typeof left === 'string' && typeof right === 'string' ? compare(left, right) : UNFIT;
    },
  };
}

function arithmetic(compute: (a: number, b: number) => number): BinaryOperator {
  return {
    apply(left, right) {
      const a = toNumber(left);
      const b = toNumber(right);
      if (a === UNFIT || b === UNFIT) return UNFIT;
      if (a === null || b === null) return null;
      const result = compute(a, b);
      return Number.isFinite(result) ? result : UNFIT;
    },
  };
}

const SUM = arithmetic((a, b) => a + b);
const DIFFERENCE = arithmetic((a, b) => a - b);

/** With text on either side it joins, and null is then empty. */
function plus(left: unknown, right: unknown): unknown {
  if (typeof left !== 'string' && typeof right !== 'string') return SUM.apply(left, right);
  const [a, b] = [left ?? '', right ?? ''];
  return typeof a === 'object' || typeof b === 'object' ? UNFIT : `${a}${b}`;
}

const LEVELS: Record<string, BinaryOperator>[] = [
  { '||': logical((a, b) => a || b, true) },
  { '&&': logical((a, b) => a && b, false) },
  { '^': logical((a, b) => a !== b) },
  { '==': { apply: equals }, '!=': { apply: (left, right) => !equals(left, right) } },
  {
    '<': ordering((a, b) => a < b),
    '<=': ordering((a, b) => a <= b),
    '>': ordering((a, b) => a > b),
    '>=': ordering((a, b) => a >= b),
  },
  { '+': { apply: plus }, '-': DIFFERENCE },
  { '*': arithmetic((a, b) => a * b), '/': arithmetic((a, b) => a / b), '%': arithmetic((a, b) => a % b) },
];

/** Loosest first, as in C#. */
export const BINARY_LEVELS = LEVELS.map((level) => new Map(Object.entries(level)));

export const UNARY_OPERATORS = new Map<string, (value: unknown) => unknown>([
  ['!', (value) => (toTruth(value) === UNFIT ? UNFIT : !toTruth(value))],
  ['-', (value) => DIFFERENCE.apply(0, value)],
]);
