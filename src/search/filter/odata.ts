import type { Comparison, Filter } from '../../definitions/query.js';
import { filterError, type Token, tokenizeFilter } from './odata-tokens.js';

type LiteralToken = Extract<Token, { kind: 'literal' }>;

const MAX_LENGTH = 1_000_000;
const MAX_DEPTH = 100;
/** Each condition costs a pass over the index. */
const MAX_CONDITIONS = 1000;

/** Each comparison, and what it becomes when its sides change places. */
const MIRRORED = new Map<string, Comparison>(
  Object.entries({ eq: 'eq', ne: 'ne', gt: 'lt', ge: 'le', lt: 'gt', le: 'ge' } as const),
);
const STRING_TESTS = new Map(
  Object.entries({ startswith: 'startsWith', endswith: 'endsWith', contains: 'includes' } as const),
);

export function parseODataFilter(source: string): Filter {
  if (source.length > MAX_LENGTH) throw filterError(MAX_LENGTH, `a filter may have at most ${MAX_LENGTH} characters`);
  return new Parser(tokenizeFilter(source)).parseAll();
}

/** As in `search.in(…) eq false`. */
function comparedCall(call: Filter, operator: Comparison, { value, offset }: LiteralToken): Filter {
  if (typeof value !== 'boolean' || (operator !== 'eq' && operator !== 'ne')) {
    throw filterError(offset, 'a function can be compared only with true or false, by eq or ne');
  }
  return value === (operator === 'eq') ? call : { kind: 'not', operand: call };
}

class Parser {
  private at = 0;
  private depth = 0;
  private conditions = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  parseAll(): Filter {
    const filter = this.disjunction();
    if (this.next.kind !== 'end') this.fail('"and", "or" or the end');
    return filter;
  }

  private get next(): Token {
    return this.tokens[this.at];
  }

  private disjunction(): Filter {
    return this.series('or', () => this.series('and', () => this.negation()));
  }

  private series(kind: 'and' | 'or', operand: () => Filter): Filter {
    const operands = [operand()];
    while (this.accept(kind)) operands.push(operand());
    return operands.length === 1 ? operands[0] : { kind, operands };
  }

  private negation(): Filter {
    if (++this.depth > MAX_DEPTH) throw filterError(this.next.offset, `a filter may nest at most ${MAX_DEPTH} deep`);
    const filter: Filter = this.accept('not') ? { kind: 'not', operand: this.negated() } : this.condition();
    this.depth--;
    return filter;
  }

  /** `not` binds tighter than a comparison, so `not page eq 1` would negate the field. */
  private negated(): Filter {
    if (MIRRORED.has(this.tokens[this.at + 1]?.text)) {
      throw filterError(this.next.offset, 'a comparison after "not" needs parentheses, as in not (page eq 1)');
    }
    return this.negation();
  }

  private condition(): Filter {
    if (this.accept('(')) return this.closed(this.disjunction());
    const first = this.next;
    if (++this.conditions > MAX_CONDITIONS) {
      throw filterError(
        first.offset,
        `a filter may have at most ${MAX_CONDITIONS} conditions; search.in counts as one`,
      );
    }
    if (first.kind === 'literal') {
      this.at++;
      if (typeof first.value === 'boolean' && !MIRRORED.has(this.next.text))
        return { kind: 'constant', value: first.value };
      const operator = MIRRORED.get(this.comparison()) as Comparison;
      const subject = this.next;
      const field = this.path();
      if (this.accept('(')) return comparedCall(this.closed(this.call(subject)), operator, first);
      return { kind: 'compare', operator, field, value: first.value };
    }
    const name = this.path();
    if (this.accept('(')) {
      const call = this.closed(this.call(first));
      return MIRRORED.has(this.next.text) ? comparedCall(call, this.comparison(), this.literal()) : call;
    }
    if (this.accept('/')) return this.closed(this.lambda(name));
    const standsAlone = this.next.kind === 'end' || [')', 'and', 'or'].includes(this.next.text);
    if (standsAlone) return { kind: 'compare', field: name, operator: 'eq', value: true };
    return { kind: 'compare', field: name, operator: this.comparison(), value: this.literal().value };
  }

  private call({ text: name, offset }: Token): Filter {
    const kind = STRING_TESTS.get(name);
    if (!kind && name !== 'search.in') {
      throw filterError(
        offset,
        `${name} is not supported; the functions are search.in, startswith, endswith and contains`,
      );
    }
    const field = this.path();
    this.expect(',');
    const text = this.string();
    if (kind) return { kind, field, text };
    const delimiters = new Set(this.accept(',') ? this.string() : ' ,');
    const values = [''];
    for (const character of text) {
      if (delimiters.has(character)) values.push('');
      else values[values.length - 1] += character;
    }
    return { kind: 'in', field, values: values.filter((value) => value !== '') };
  }

  private lambda(field: string): Filter {
    const kind = (['any', 'all'] as const).find((word) => this.accept(word)) ?? this.fail('"any" or "all"');
    this.expect('(');
    if (kind === 'any' && this.next.text === ')') {
      return { kind, field, variable: '', condition: { kind: 'constant', value: true } };
    }
    const variable = this.name();
    this.expect(':');
    return { kind, field, variable, condition: this.disjunction() };
  }

  private closed(filter: Filter): Filter {
    this.expect(')');
    return filter;
  }

  private comparison(): Comparison {
    if (!MIRRORED.has(this.next.text)) this.fail('eq, ne, gt, ge, lt or le');
    return this.tokens[this.at++].text as Comparison;
  }

  /** As in `Address/City`. It stops before the `/` of a lambda. */
  private path(): string {
    let path = this.name();
    while (this.next.text === '/' && this.tokens[this.at + 2]?.text !== '(') {
      this.at++;
      path += `/${this.name()}`;
    }
    return path;
  }

  private name(): string {
    if (this.next.kind !== 'name') this.fail('a field name');
    return this.tokens[this.at++].text;
  }

  private literal(): LiteralToken {
    const { next } = this;
    if (next.kind !== 'literal') this.fail("a value, such as 'text', 12 or 2024-05-01");
    this.at++;
    return next;
  }

  private string(): string {
    const { next } = this;
    if (next.kind !== 'literal' || typeof next.value !== 'string') this.fail('a string in single quotes');
    this.at++;
    return next.value;
  }

  private accept(text: string): boolean {
    if (this.next.text !== text) return false;
    this.at++;
    return true;
  }

  private expect(text: string): void {
    if (!this.accept(text)) this.fail(`"${text}"`);
  }

  private fail(expected: string): never {
    const { kind, text, offset } = this.next;
    throw filterError(offset, `expected ${expected}, but found ${kind === 'end' ? 'the end' : `"${text}"`}`);
  }
}
