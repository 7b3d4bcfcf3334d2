// From a schema's complaints to remarks that a person can act on.
import { z } from 'zod';
import { errorAt, type Place, quoted, type Remark, suggestionFor } from './remarks.js';

export interface Read<Value> {
  /** Present if the value makes sense, be it only without its unknown properties. */
  value?: Value;
  remarks: Remark[];
}

const NOUNS: Record<string, string> = {
  string: 'text in quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
};

/** What follows a value's name in a message. It repeats no value but a wrong choice, since others may be secrets. */
function complaintOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
    return JSON.stringify(issue.keys.map((key) => suggestionFor(key, known)));
  }
  if (issue.input === undefined && issue.code !== 'custom') return 'is missing';
  if (issue.code === 'invalid_type') return `must be ${NOUNS[issue.expected] ?? issue.expected}`;
  if (issue.code === 'invalid_value') {
    if (typeof issue.input !== 'string' || issue.input.length > 60) return `must be one of ${quoted(issue.values)}`;
    return `cannot be "${issue.input}"${suggestionFor(issue.input, issue.values.map(String))}`;
  }
  if (issue.code !== 'too_small' && issue.code !== 'too_big') return undefined;
  const [side, open, bound] =
    issue.code === 'too_small' ? ['at least', 'above', issue.minimum] : ['at most', 'below', issue.maximum];
  const limit = `${issue.inclusive === false ? open : side} ${bound}`;
  if (issue.origin === 'number' || issue.origin === 'int') return `must be ${limit}`;
  return `must have ${limit} ${issue.origin === 'string' ? 'character' : 'item'}${bound === 1 ? '' : 's'}`;
}

function remarksOf(issue: z.core.$ZodIssue, noun: string): Remark[] {
  const place = issue.path as Place;
  if (issue.code === 'unrecognized_keys') {
    const suggestions: string[] = issue.message.startsWith('["') ? JSON.parse(issue.message) : [];
    return issue.keys.map((key, at) =>
      errorAt([...place, key], `there is no ${noun} "${key}"${suggestions[at] ?? ''}`),
    );
  }
  const name = place.findLast((step) => typeof step === 'string');
  const subject = name === undefined ? 'the definition' : `${name === place.at(-1) ? '' : 'an item of '}"${name}"`;
  const continues = /^(is|must|cannot|needs|has) /.test(issue.message);
  if (continues) return [errorAt(place, `${subject} ${issue.message}`)];
  return [errorAt(place, name === undefined ? issue.message : `${subject}: ${issue.message}`)];
}

/**
 * Calls a function that parses with zod, in whatever way, and explains what that throws.
 * `parse` is synchronous, so no other code sees zod's changed setting.
 */
export function readWith<Value>(parse: (given: unknown) => Value, given: unknown, noun = 'property'): Read<Value> {
  const { customError } = z.config();
  z.config({ customError: complaintOf });
  try {
    return { value: parse(given), remarks: [] };
  } catch (error) {
    if (!(error instanceof z.core.$ZodError)) throw error;
    const remarks = error.issues.flatMap((issue) => remarksOf(issue, noun));
    const unknown = error.issues.filter((issue) => issue.code === 'unrecognized_keys');
    const trimmed = structuredClone(given);
    const dropped = unknown.flatMap(({ path, keys }) =>
      keys.filter((key) => dropAt(trimmed, [...(path as Place), key])),
    );
    if (dropped.length === 0) return { remarks };
    const again = readWith(parse, trimmed, noun);
    return { value: again.value, remarks: [...remarks, ...again.remarks] };
  } finally {
    z.config({ customError });
  }
}

/** Removes a property, and says whether it was there. */
export function dropAt(value: unknown, place: Place): boolean {
  const owner = place.slice(0, -1).reduce((node, step) => Object(node)[step], value);
  const name = place.at(-1) as string;
  return Object.hasOwn(Object(owner), name) && Reflect.deleteProperty(Object(owner), name);
}

/** In Azure's JSON, a property that is null is absent. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (typeof value !== 'object' || value === null) return value;
  const members = Object.entries(value).filter(([, member]) => member !== null && member !== undefined);
  return Object.fromEntries(members.map(([name, member]) => [name, withoutBlanks(member)]));
}

/** Parses `given`, and has `finish` turn it into a definition, adding to the remarks. */
export function readDefinition<Given, Definition>(
  schema: z.ZodType<Given>,
  given: unknown,
  finish: (parsed: Given, remarks: Remark[]) => Definition,
): Read<Definition> {
  const { value, remarks } = readWith((one) => schema.parse(one), withoutBlanks(given));
  return { value: value === undefined ? undefined : (withoutBlanks(finish(value, remarks)) as Definition), remarks };
}
