import { GristmillError } from '../definitions/errors.js';

/** Stands for each element of an array. */
export const EACH = '*';
/** Ends a path at an array, which is then one value. That is what a path without it means too. */
const WHOLE = '#';

/** The steps below `/document`. */
export type Path = readonly string[];

const ESCAPES: Record<string, string> = { '~0': '~', '~1': '/', '~2': '#' };

export function parsePath(text: string): Path {
  const [empty, root = '', ...steps] = text
    .trim()
    .replace(/(?<=.)\/$/, '')
    .split('/');
  if (empty !== '' || root.toLowerCase() !== 'document' || steps.includes('')) {
    throw new GristmillError('invalid', `"${text}" is not a path such as /document/content`);
  }
  if (steps.at(-1) === WHOLE) steps.pop();
  if (steps.includes(WHOLE)) throw new GristmillError('invalid', `"#" can only end a path, and does not in ${text}`);
  return steps.map((step) => step.replace(/~[012]/g, (escaped) => ESCAPES[escaped]));
}

export function formatPath(path: Path): string {
  const escaped = (step: string): string => step.replaceAll('~', '~0').replaceAll('/', '~1').replaceAll('#', '~2');
  return ['/document', ...path.map(escaped)].join('/');
}

export function equalButForCase(a: string, b: string | undefined): boolean {
  return a === b || (a.length === b?.length && a.toLowerCase() === b.toLowerCase());
}

/** Whether reading `path` may pass through a node written at `written`, given how steps are compared. */
export function passesThrough(path: Path, written: Path, same: (a: string, b: string) => boolean): boolean {
  const isElement = (step: string): boolean => step === EACH || /^\d+$/.test(step);
  return (
    written.length <= path.length &&
    written.every((step, at) => same(step, path[at]) || (isElement(step) && isElement(path[at])))
  );
}
