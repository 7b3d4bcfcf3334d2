import { GristmillError } from '../definitions/errors.js';
import { errorAt, type Place, type Remark } from '../definitions/schemas/remarks.js';

/** The engine's own refusal as a remark, so that `check` and a run cannot disagree. Anything else is thrown on. */
export function refusalAt(place: Place, error: unknown): Remark[] {
  if (error instanceof GristmillError) return [errorAt(place, error.message)];
  throw error;
}

export function attempt(place: Place, work: () => unknown): Remark[] {
  try {
    work();
    return [];
  } catch (error) {
    return refusalAt(place, error);
  }
}
