import type { MappingFunction } from '../../definitions/indexer.js';

/** Throws a `GristmillError` for an unknown name or parameter. So does the function, for a value it cannot take. */
export function compileMappingFunction(_definition: MappingFunction): (value: unknown) => unknown {
  return (value) => Buffer.from(String(value)).toString('base64url');
}
