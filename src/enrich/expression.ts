// Compiles the `=` expressions of a skill's inputs into closures.
import { GristmillError, messageOf } from '../definitions/errors.js';
import { expressionError, type Token, tokenizeExpression } from './expression-tokens.js';
import { BINARY_LEVELS, type BinaryOperator, toTruth, UNARY_OPERATORS, UNFIT } from './operators.js';
import { isList } from './tree.js';

export type Evaluator<Scope> = (scope: Scope) => unknown;

const MAX_DEPTH = 100;

/**
 * `text` starts with `=`. `readerOf` gets the text of each `$(…)`. An operator that cannot take its operands gives
 * null and tells `warn`: a Conditional skill evaluates the branch that it does not take, too.
 */
export function compileExpression<Scope>(
  text: string,
  readerOf: (path: string) => Evaluator<Scope>,
  warn: (scope: Scope, message: string) => void = () => {},
): Evaluator<Scope> {
  return new Compiler(tokenizeExpression(text), readerOf, warn).compile();
}

class Compiler<Scope> {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly readerOf: (path: string) => Evaluator<Scope>,
    private readonly warn: (scope: Scope, message: string) => void,
  ) {}

  compile(): Evaluator<Scope> {
    const evaluate = this.choice();
    if (this.next.kind !== 'end') this.fail('an operator or the end');
    return evaluate;
  }

  private get next(): Token {
    return this.tokens[this.at];
  }

  private choice(): Evaluator<Scope> {
    const condition = this.binary(0);
    const mark = this.next;
    if (!this.accept('?')) return condition;
    const whenTrue = this.closedBy(':', () => this.choice());
    const whenFalse = this.nested(() => this.choice());
    return (scope) => {
      const value = condition(scope);
      const truth = toTruth(value);
      if (truth === UNFIT) return this.unfit(scope, mark, value);
      return truth ? whenTrue(scope) : whenFalse(scope);
    };
  }

  /** A run of one level's operators is a loop, so that its length needs no limit. */
  private binary(level: number): Evaluator<Scope> {
    if (level === BINARY_LEVELS.length) return this.unary();
    const first = this.binary(level + 1);
    const steps: ((scope: Scope, left: unknown) => unknown)[] = [];
    for (let mark = this.next; BINARY_LEVELS[level].has(mark.text); mark = this.next) {
      this.at++;
      const { apply, settledBy } = BINARY_LEVELS[level].get(mark.text) as BinaryOperator;
      const readRight = this.binary(level + 1);
      steps.push((scope, left) => {
        if (settledBy !== undefined && toTruth(left) === settledBy) return settledBy;
        const right = readRight(scope);
        const result = apply(left, right);
        return result === UNFIT ? this.unfit(scope, mark, left, right) : result;
      });
    }
    if (steps.length === 0) return first;
    return (scope) => {
      let value = first(scope);
      for (const step of steps) value = step(scope, value);
      return value;
    };
  }

  private unary(): Evaluator<Scope> {
    const mark = this.next;
    const apply = UNARY_OPERATORS.get(mark.text);
    if (!apply) return this.operand();
    this.at++;
    const read = this.nested(() => this.unary());
    return (scope) => {
      const value = read(scope);
      const result = apply(value);
      return result === UNFIT ? this.unfit(scope, mark, value) : result;
    };
  }

  private operand(): Evaluator<Scope> {
    if (this.accept('(')) return this.closedBy(')', () => this.choice());
    if (this.accept('[')) return this.closedBy(']', () => this.list());
    const token = this.next;
    if (token.kind !== 'literal' && token.kind !== 'path')
      this.fail("a value, such as 'text', 12 or $(/document/name)");
    this.at++;
    if (token.kind === 'literal') return () => token.value;
    try {
      const read = this.readerOf(token.path);
      return (scope) => read(scope) ?? null;
    } catch (error) {
      throw error instanceof GristmillError ? expressionError(token.offset, messageOf(error)) : error;
    }
  }

  private list(): Evaluator<Scope> {
    const elements = this.next.text === ']' ? [] : [this.choice()];
    while (this.accept(',')) elements.push(this.choice());
    return (scope) => elements.map((read) => read(scope));
  }

  private closedBy(symbol: string, compile: () => Evaluator<Scope>): Evaluator<Scope> {
    const evaluate = this.nested(compile);
    if (!this.accept(symbol)) this.fail(`"${symbol}"`);
    return evaluate;
  }

  private nested(compile: () => Evaluator<Scope>): Evaluator<Scope> {
    if (++this.depth > MAX_DEPTH) throw expressionError(this.next.offset, `it may nest at most ${MAX_DEPTH} deep`);
    const evaluate = compile();
    this.depth--;
    return evaluate;
  }

  private accept(symbol: string): boolean {
    if (this.next.text !== symbol) return false;
    this.at++;
    return true;
  }

  private fail(expected: string): never {
    const { kind, text, offset } = this.next;
    const found = kind === 'end' ? 'the end' : `"${text.slice(0, 40)}"`;
    throw expressionError(offset, `expected ${expected}, but found ${found}`);
  }

  /** The message has no values in it, so that a job can count its repeats. */
  private unfit(scope: Scope, { text, offset }: Token, ...operands: unknown[]): null {
    const kinds = operands.map(kindOf).join(' and ');
    this.warn(scope, `"${text}" at character ${offset + 1} of an expression cannot take ${kinds}, so it gives null`);
    return null;
  }
}

function kindOf(value: unknown): string {
  if (value === null || value === 0) return String(value);
  if (typeof value === 'object') return isList(value) ? 'a list' : 'an object';
  return typeof value === 'string' ? 'text' : `a ${typeof value}`;
}
