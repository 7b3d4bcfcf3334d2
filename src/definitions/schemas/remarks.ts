import { distance } from 'fastest-levenshtein';
import type { Finding } from '../pipeline.js';

/** The steps to a value within a definition, such as `['skills', 2, 'name']`. */
export type Place = readonly (string | number)[];

/** A finding that knows nothing of files. */
export interface Remark extends Pick<Finding, 'severity' | 'message'> {
  place: Place;
}

export const errorAt = (place: Place, message: string): Remark => ({ severity: 'error', place, message });
export const warningAt = (place: Place, message: string): Remark => ({ severity: 'warning', place, message });

export function isError({ severity }: Pick<Remark, 'severity'>): boolean {
  return severity === 'error';
}

export function within(place: Place, remarks: readonly Remark[]): Remark[] {
  return remarks.map((remark) => ({ ...remark, place: [...place, ...remark.place] }));
}

export function formatPlace(place: Place): string {
  return place.map((step, at) => (typeof step === 'number' ? `[${step}]` : at > 0 ? `.${step}` : step)).join('');
}

export function quoted(names: Iterable<unknown>): string {
  return [...names].map((name) => `"${name}"`).join(', ');
}

/** No name that people mean is longer, and comparing long ones takes quadratic time. */
const MAX_COMPARED = 200;

/** How many edits lie between two names, letter case and separators aside. */
export function editsBetween(a: string, b: string): number {
  const plain = (name: string): string => name.slice(0, MAX_COMPARED).toLowerCase().replace(/[-_ ]/g, '');
  return distance(plain(a), plain(b));
}

export function leastBy<Item>(items: Iterable<Item>, costOf: (item: Item) => number): Item | undefined {
  let [best, least]: [Item | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const item of items) {
    const cost = costOf(item);
    if (cost < least) [best, least] = [item, cost];
  }
  return best;
}

const MAX_LISTED = 12;
const MAX_EDITS = 7;

/** A sentence to follow a complaint about `name`: the known name that it resembles, or else all of them. */
export function suggestionFor(name: string, known: readonly string[]): string {
  const nearest = leastBy(known, (one) => editsBetween(name, one));
  if (nearest === undefined) return '';
  const resembles = editsBetween(name, nearest) <= Math.min(MAX_EDITS, Math.max(name.length, nearest.length) * 0.4);
  if (resembles) return `. Did you mean "${nearest}"?`;
  return known.length > MAX_LISTED ? `. The nearest is "${nearest}"` : `. The choices are ${quoted(known)}`;
}

/** The positions of the items whose key an earlier one has. */
export function repeatsAmong(keys: readonly string[]): number[] {
  const first = new Map(keys.map((key, at) => [key, at] as const).reverse());
  return keys.flatMap((key, at) => (first.get(key) === at ? [] : [at]));
}
