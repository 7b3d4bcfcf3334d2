import type { FieldValue, IndexDefinition } from '../../definitions/index-definition.js';
import type { Filter } from '../../definitions/query.js';
import { readEntries } from '../../store/entries.js';
import type { Sql } from '../../store/store.js';
import { columnFields, type LeafField, leafFields } from '../fields.js';
import type { IndexView } from '../index-view.js';
import { isLeftInEntry, MAX_VALUE_LENGTH } from '../text/columns.js';
import { type FieldFilter, refuse, type Test, valueTest } from './value-tests.js';

/** Few, because an entry may hold a whole book. */
const ENTRIES_PER_READ = 16;

/** Sets to 0 the slots that fail. It need not look at those that are 0 already. */
type Narrowing = (slots: Uint8Array) => Promise<void>;

/** 1 for each live slot whose entry passes the filter. */
export async function allowedSlots(sql: Sql, view: IndexView, filter: Filter): Promise<Uint8Array> {
  const { definition } = view.generation;
  const fields = new Map(columnFields(definition).map((field) => [field.name, field]));
  const narrow = compile(filter, (leaf) => {
    const field = fields.get(leaf.field) ?? refuseField(definition, leaf.field);
    const test = valueTest(leaf, field.type);
    return (slots) => narrowByColumn(sql, view, slots, { field, test, readsLongValues: readsLongValues(leaf) });
  });
  const allowed = view.live.slice();
  await narrow(allowed);
  return allowed;
}

function compile(filter: Filter, compileLeaf: (leaf: FieldFilter) => Narrowing): Narrowing {
  const negation = (operand: Filter): Filter => ({ kind: 'not', operand });
  switch (filter.kind) {
    case 'constant':
      return async (slots) => void (filter.value || slots.fill(0));
    case 'not': {
      const narrow = compile(filter.operand, compileLeaf);
      return async (slots) => {
        const passing = slots.slice();
        await narrow(passing);
        for (let slot = 0; slot < slots.length; slot++) slots[slot] ^= passing[slot];
      };
    }
    case 'or':
      return compile(negation({ kind: 'and', operands: filter.operands.map(negation) }), compileLeaf);
    case 'and': {
      const operands = filter.operands.map((operand) => compile(operand, compileLeaf));
      return async (slots) => {
        for (const narrow of operands) await narrow(slots);
      };
    }
    default:
      return compileLeaf(filter);
  }
}

/** What is too long for a column equals nothing short, whatever it is. */
function readsLongValues(leaf: FieldFilter): boolean {
  const isLong = (value: unknown): boolean => typeof value === 'string' && value.length > MAX_VALUE_LENGTH;
  if (leaf.kind === 'in') return leaf.values.some(isLong);
  return leaf.kind !== 'compare' || (leaf.operator !== 'eq' && leaf.operator !== 'ne') || isLong(leaf.value);
}

interface Condition {
  field: LeafField;
  test: Test<FieldValue>;
  readsLongValues: boolean;
}

const [FAILS, PASSES, UNKNOWN] = [0, 1, 2];

/** The condition is tried once per distinct value of a page, not once per entry. */
async function narrowByColumn(sql: Sql, view: IndexView, slots: Uint8Array, condition: Condition): Promise<void> {
  const { field, test, readsLongValues } = condition;
  const verdictOn = (value: FieldValue): number =>
    readsLongValues && isLeftInEntry(value) ? UNKNOWN : test(value) ? PASSES : FAILS;
  for await (const { base, values, choices } of view.columnPages(sql, field.name)) {
    const verdicts = values.map(verdictOn);
    const unknown: number[] = [];
    for (let entry = 0; entry < choices.length; entry++) {
      const verdict = verdicts[choices[entry]];
      if (verdict === FAILS) slots[base + entry] = 0;
      else if (verdict === UNKNOWN && slots[base + entry]) unknown.push(view.ids[base + entry]);
    }
    for (let start = 0; start < unknown.length; start += ENTRIES_PER_READ) {
      for (const [id, { fields }] of await readEntries(sql, unknown.slice(start, start + ENTRIES_PER_READ))) {
        if (!test(field.valueIn(fields))) slots[view.slotOf(id)] = 0;
      }
    }
  }
}

function refuseField(index: IndexDefinition, path: string): never {
  const leaves = leafFields(index.fields).filter(({ name }) => name === path || name.startsWith(`${path}/`));
  const [first] = leaves;
  if (first?.collection && leaves.every(({ collection }) => collection === first.collection)) {
    refuse(`"${first.collection}" is a collection of complex values, and filters on those are not supported`);
  }
  if (first && first.name !== path) refuse(`"${path}" is a complex field; test a subfield, such as ${first.name}`);
  if (first?.type.includes('Edm.GeographyPoint'))
    refuse(`"${path}" holds geography, and filters on it are not supported`);
  const names = columnFields(index).map(({ name }) => name);
  return refuse(`"${path}" is not a filterable field; those are ${names.join(', ')}`);
}
