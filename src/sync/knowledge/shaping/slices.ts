import { EACH, equalButForCase, type Path } from '../../../enrich/path.js';
import { isRecord } from '../../../enrich/tree.js';

/** A copy of `value` without what `path` leads to. Undefined if nothing is left of it. */
export function sliceOut(value: unknown, path: Path): unknown {
  const [step, ...rest] = path;
  if (path.every((one) => one === EACH)) return path.length === 0 || Array.isArray(value) ? undefined : value;
  if (step === EACH) return Array.isArray(value) ? value.map((element) => sliceOut(element, rest)) : value;
  if (!isRecord(value)) return value;
  const names = Object.hasOwn(value, step) ? [step] : Object.keys(value).filter((name) => equalButForCase(name, step));
  return names.length === 1 ? { ...value, [names[0]]: sliceOut(value[names[0]], rest) } : value;
}
