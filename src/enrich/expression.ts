import { GristmillError } from '../definitions/errors.js';

export type Evaluator<Scope> = (scope: Scope) => unknown;

/** `text` starts with `=`. `readerOf` gets the text of each `$(…)`. */
export function compileExpression<Scope>(
  text: string,
  _readerOf: (path: string) => Evaluator<Scope>,
): Evaluator<Scope> {
  throw new GristmillError('unsupported', `the expression ${text} is not supported`);
}
