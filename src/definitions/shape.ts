/** What a node holds. `[S]` is a list of S, and `{ name: S }` an object with those members; `object` has any. */
export type Shape =
  | 'string'
  | 'number'
  | 'boolean'
  | 'vector'
  | 'object'
  | 'any'
  | readonly [Shape]
  | { readonly [member: string]: Shape };

/** Looks at the value and at a list's elements, but not at an object's members. */
export function fitsShape(value: unknown, shape: Shape): boolean {
  if (shape === 'any') return true;
  if (shape === 'vector') return value instanceof Float32Array || fitsShape(value, ['number']);
  if (Array.isArray(shape))
    return Array.isArray(value) && value.every((one) => one === null || fitsShape(one, shape[0]));
  if (shape === 'object' || typeof shape === 'object') return typeof value === 'object' && !Array.isArray(value);
  return typeof value === shape;
}

export function describeShape(shape: Shape): string {
  if (Array.isArray(shape)) return shape[0] === 'any' ? 'a list' : `a list of ${nounOf(shape[0])}s`;
  return shape === 'any' ? 'any value' : `${nounOf(shape) === 'object' ? 'an' : 'a'} ${nounOf(shape)}`;
}

function nounOf(shape: Shape): string {
  if (typeof shape === 'string') return shape;
  return Array.isArray(shape) ? 'list' : 'object';
}
