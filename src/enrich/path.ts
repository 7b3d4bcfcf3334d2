import { GristmillError } from '../definitions/errors.js';

/** Stands for each element of an array. */
export const EACH = '*';

/** The steps below `/document`. */
export type Path = readonly string[];

const ESCAPES: Record<string, string> = { '~0': '~', '~1': '/', '~2': '#' };

export function parsePath(text: string): Path {
  const [empty, root, ...steps] = text.split('/');
  if (empty !== '' || root !== 'document' || steps.includes('')) {
    throw new GristmillError('invalid', `"${text}" is not a path such as /document/content`);
  }
  if (steps.includes('#')) throw new GristmillError('unsupported', `"#" is not supported in the path ${text}`);
  return steps.map((step) => step.replace(/~[012]/g, (escaped) => ESCAPES[escaped]));
}

export function sharedLength(a: Path, b: Path): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Whether reading `path` may pass through a node written at `written`. */
export function passesThrough(path: Path, written: Path): boolean {
  const isElement = (step: string): boolean => step === EACH || /^\d+$/.test(step);
  return (
    written.length <= path.length &&
    written.every((step, at) => step === path[at] || (isElement(step) && isElement(path[at])))
  );
}
