import { GristmillError } from '../../definitions/errors.js';
import type { FieldType, FieldValue } from '../../definitions/index-definition.js';
import type { Comparison, Filter, Literal } from '../../definitions/query.js';
import type { Sql } from '../../store/store.js';
import type { IndexView } from '../index-view.js';
import { type Column, columnFields } from '../text/segment-format.js';

type Test<Subject> = (subject: Subject) => boolean;
type FieldFilter = Extract<Filter, { field: string }>;

/** 1 for each live slot whose entry passes the filter. */
export async function allowedSlots(sql: Sql, view: IndexView, filter: Filter): Promise<Uint8Array> {
  const fields = columnFields(view.generation.definition);
  // Each condition is tried once per distinct value of a segment's column, not once per entry.
  const conditions: { field: string; test: Test<FieldValue>; choices: Column['choices']; verdicts: boolean[] }[] = [];
  const passes = combine<number>(filter, (leaf) => {
    const field = fields.find(({ name }) => name === leaf.field);
    if (!field)
      refuse(`"${leaf.field}" is not a filterable field; those are ${fields.map(({ name }) => name).join(', ')}`);
    const condition = {
      field: field.name,
      test: valueTest(leaf, field.type),
      choices: new Uint32Array(),
      verdicts: [false],
    };
    conditions.push(condition);
    return (entry) => condition.verdicts[condition.choices[entry]];
  });

  const allowed = view.live.slice();
  for (const { reader, base } of view.segments) {
    for (const condition of conditions) {
      const { values, choices } = await reader.column(sql, condition.field);
      condition.choices = choices;
      condition.verdicts = values.map(condition.test);
    }
    for (let entry = 0; entry < reader.size; entry++) if (!passes(entry)) allowed[base + entry] = 0;
  }
  return allowed;
}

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

function valueTest(leaf: FieldFilter, type: FieldType): Test<FieldValue> {
  const isCollection = type === 'Collection(Edm.String)';
  if ('condition' in leaf) {
    if (!isCollection) refuse(`"${leaf.field}" is not a collection, so ${leaf.kind} does not apply to it`);
    const element = combine<FieldValue>(leaf.condition, (inner) =>
      inner.field === leaf.variable
        ? valueTest(inner, 'Edm.String')
        : refuse(`only "${leaf.variable}" can be used inside ${leaf.kind}, not "${inner.field}"`),
    );
    return (value) => ((value ?? []) as string[])[leaf.kind === 'any' ? 'some' : 'every'](element);
  }
  if (isCollection) refuse(`"${leaf.field}" is a collection; test it as in ${leaf.field}/any(x: x eq 'value')`);
  if (leaf.kind === 'compare') return comparisonTest(leaf.field, type, leaf.operator, leaf.value);
  if (type !== 'Edm.String') refuse(`"${leaf.field}" is not a string`);
  if (leaf.kind !== 'in') return (value) => value !== null && (value as string)[leaf.kind](leaf.text);
  const values = new Set<FieldValue>(leaf.values);
  return (value) => values.has(value);
}

const COMPARISONS: Record<Comparison, <Value>(a: Value, b: Value) => boolean> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
};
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
  if (wanted !== given) {
    const advice = given === 'string' ? `; write a ${wanted} without quotes` : '';
    refuse(`"${field}" holds a ${wanted}, and cannot be compared with a ${given}${advice}`);
  }
  const test: Test<FieldValue> =
    literal instanceof Date
      ? (value) => compare(Date.parse(value as string), literal.getTime())
      : (value) => compare(value, literal);
  return (value) => (value === null ? operator === 'ne' : test(value));
}

function refuse(problem: string): never {
  throw new GristmillError('invalid', `Invalid filter: ${problem}`);
}
