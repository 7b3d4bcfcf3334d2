// What a condition of a filter says of one value.
import { GristmillError } from '../../definitions/errors.js';
import type { FieldType, FieldValue } from '../../definitions/index-definition.js';
import type { Comparison, Filter, Literal } from '../../definitions/query.js';

export type Test<Subject> = (subject: Subject) => boolean;
export type FieldFilter = Extract<Filter, { field: string }>;

function combine<Subject>(filter: Filter, leafTest: (leaf: FieldFilter) => Test<Subject>): Test<Subject> {
  switch (filter.kind) {
    case 'constant':
      return () => filter.value;
    case 'not': {
      const operand = combine(filter.operand, leafTest);
      return (subject) => !operand(subject);
    }
    case 'and':
    case 'or': {
      const operands = filter.operands.map((operand) => combine(operand, leafTest));
      if (filter.kind === 'and') return (subject) => operands.every((operand) => operand(subject));
      return (subject) => operands.some((operand) => operand(subject));
    }
    default:
      return leafTest(filter);
  }
}

export function valueTest(leaf: FieldFilter, type: FieldType): Test<FieldValue> {
  const elementType = /^Collection\((.*)\)$/.exec(type)?.[1] as FieldType | undefined;
  if ('condition' in leaf) {
    if (!elementType) refuse(`"${leaf.field}" is not a collection, so ${leaf.kind} does not apply to it`);
    const element = combine<FieldValue>(leaf.condition, (inner) =>
      inner.field === leaf.variable
        ? valueTest(inner, elementType)
        : refuse(`only "${leaf.variable}" can be used inside ${leaf.kind}, not "${inner.field}"`),
    );
    return (value) => ((value ?? []) as FieldValue[])[leaf.kind === 'any' ? 'some' : 'every'](element);
  }
  if (elementType) refuse(`"${leaf.field}" is a collection; test it as in ${leaf.field}/any(x: x eq 'value')`);
  if (leaf.kind === 'compare') return comparisonTest(leaf.field, type, leaf.operator, leaf.value);
  if (type !== 'Edm.String') refuse(`"${leaf.field}" is not a string`);
  if (leaf.kind !== 'in') return (value) => value !== null && (value as string)[leaf.kind](leaf.text);
  const values = new Set<FieldValue>(leaf.values);
  return (value) => values.has(value);
}

const COMPARISONS: Record<Comparison, <Value>(a: Value, b: Value) => boolean> = {
  eq: (a, b) => a === b || Object.is(a, b),
  ne: (a, b) => a !== b && !Object.is(a, b),
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
};
/** The parser leaves these as text, to keep every digit. */
export const LONG_INTEGER = /^-?\d{16,19}$/;
const LITERAL_KINDS: Partial<Record<FieldType, string>> = {
  'Edm.String': 'string',
  'Edm.Boolean': 'boolean',
  'Edm.DateTimeOffset': 'date',
};

/** A null field satisfies only `eq null` and `ne` anything else. */
function comparisonTest(field: string, type: FieldType, operator: Comparison, literal: Literal): Test<FieldValue> {
  const compare = COMPARISONS[operator];
  if (literal === null) {
    if (operator !== 'eq' && operator !== 'ne') refuse(`null can be compared only with eq or ne, not ${operator}`);
    return (value) => compare(value, null);
  }
  const [wanted, given] = [LITERAL_KINDS[type] ?? 'number', literal instanceof Date ? 'date' : typeof literal];
  if (wanted !== given && !(wanted === 'number' && given === 'string' && LONG_INTEGER.test(String(literal)))) {
    const advice = given === 'string' ? `; write a ${wanted} without quotes` : '';
    refuse(`"${field}" holds a ${wanted}, and cannot be compared with a ${given}${advice}`);
  }
  const comparable = comparableFormOf(type);
  const other = literal instanceof Date ? literal.getTime() : comparable(literal);
  return (value) => (value === null ? operator === 'ne' : compare(comparable(value), other));
}

/** An entry holds as text what JSON cannot hold as a number: `INF`, `-INF`, `NaN` and integers beyond 2^53. */
function comparableFormOf(type: FieldType): (value: FieldValue) => unknown {
  switch (type) {
    case 'Edm.DateTimeOffset':
      return (value) => Date.parse(value as string);
    case 'Edm.Double':
      return (value) => (typeof value === 'string' ? Number(value.replace('INF', 'Infinity')) : value);
    case 'Edm.Int32':
    case 'Edm.Int64':
      return (value) =>
        Number.isInteger(Number(value)) && !Number.isSafeInteger(Number(value))
          ? BigInt(value as string)
          : Number(value);
    default:
      return (value) => value;
  }
}

export function refuse(problem: string): never {
  throw new GristmillError('invalid', `Invalid filter: ${problem}`);
}
