// Values as people type them, and as Azure exports them.
import { z } from 'zod';

/** Far above real use. Checks compare the members of lists with one another. */
export const MAX_LIST_LENGTH = 3000;

export const text = z.string().trim().min(1, 'cannot be empty');

/** The portal exports an unset text as `""`. */
export const exactText = z.preprocess((value) => (value === '' ? undefined : value), z.string().optional());

export const optionalText = z.preprocess((value) => (typeof value === 'string' ? value.trim() : value), exactText);

export const flag = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|false)$/i.test(value.trim()) ? /true/i.test(value) : value),
  z.boolean(),
);

export function integer(least: number, most: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const typed = (value: unknown): unknown =>
    typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? +value : value;
  return z.preprocess(typed, z.number().int().min(least).max(most));
}

/** One of `names`, in any letter case, or one of the older names for them. */
export function choice<const Name extends string>(
  names: readonly Name[],
  aliases: Readonly<Record<string, NoInfer<Name>>> = {},
): z.ZodType<Name> {
  const spellings = [...names.map((name) => [name, name]), ...Object.entries(aliases)];
  const known = new Map(spellings.map(([spelling, name]) => [spelling.toLowerCase(), name]));
  const typed = (value: unknown): unknown =>
    (typeof value === 'string' && known.get(value.trim().toLowerCase())) || value;
  return z.preprocess(typed, z.literal(names));
}

export function list<Item extends z.ZodType>(item: Item, most: number = MAX_LIST_LENGTH): z.ZodArray<Item> {
  return z.array(item).max(most);
}

/** Has no meaning off the cloud. */
export const ignored = z.unknown().optional();

/** A setting that cannot be honoured, and that would do harm if it were ignored. */
export function refused(why: string): z.ZodOptional<z.ZodUnknown> {
  const isOff = (value: unknown): boolean => isUnset(value) || value === false || value === 'disabled';
  return z.unknown().refine(isOff, `is not supported: ${why}`).optional();
}

export function isUnset(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).every(isUnset);
  return value === undefined || value === '';
}

/** Exports write an unset object as `{}`. */
export function unlessEmpty<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => (isUnset(value) ? undefined : value), schema.optional());
}

export const resourceName = z
  .string()
  .regex(/^[a-z0-9][\w-]{0,127}$/i, 'must be up to 128 letters, digits, - and _, starting with a letter or digit');

export const identity = unlessEmpty(
  z
    .strictObject({ '@odata.type': ignored, userAssignedIdentity: optionalText, federatedIdentityClientId: ignored })
    .transform(({ userAssignedIdentity }) => (userAssignedIdentity ? { userAssignedIdentity } : undefined)),
);

/** What any of the four definitions may have. */
export const COMMON_PROPERTIES = {
  $schema: ignored,
  '@odata.context': ignored,
  '@odata.etag': ignored,
  description: ignored,
  encryptionKey: ignored,
};

export const ACCESS_RULES = 'Gristmill does not apply access rules to the results of an indexer';
