import { z } from 'zod';

/** Gristmill's own, for what Azure tells apart by country or by service. */
const ANY_NUMBER = 'IdentificationNumber';
const ANY_SECRET = 'Secret';

export const NAME_CATEGORIES = ['Person', 'Organization', 'Location'];
const DEFAULT_CATEGORIES = [
  'Person',
  'Organization',
  'Address',
  'Email',
  'URL',
  'IPAddress',
  'PhoneNumber',
  'DateTime',
  'Age',
  'CreditCardNumber',
  'InternationalBankingAccountNumber',
  'SWIFTCode',
  'ABARoutingNumber',
  'USSocialSecurityNumber',
  ANY_NUMBER,
  ANY_SECRET,
];
const ALL_CATEGORIES = [...DEFAULT_CATEGORIES, 'Location'];

const GROUPS: Record<string, string[]> = {
  All: ALL_CATEGORIES,
  Default: DEFAULT_CATEGORIES,
  Date: ['DateTime'],
  PersonType: [],
};
/** Azure's other categories, by the form of their names, and the wider one that stands in for each. */
const STAND_INS: [RegExp, string][] = [
  [/^Azure[A-Z]\w+$|^SQLServerConnectionString$|^Password$/, ANY_SECRET],
  [/^(?!URL|IP)[A-Z]{3}\w+$|^[A-Z]\w+Number$/, ANY_NUMBER],
  [/^DateOfBirth$/, 'DateTime'],
  [/^(City|State|GPE)$/, 'Location'],
];

function spelt(name: string): string | undefined {
  return [...ALL_CATEGORIES, ...Object.keys(GROUPS)].find((known) => known.toLowerCase() === name.toLowerCase());
}

function standInFor(name: string): string | undefined {
  return spelt(name) ? undefined : STAND_INS.find(([form]) => form.test(name))?.[1];
}

/** A misspelt category would leave its entities unmasked, so it is refused. */
export const categorySchema = z
  .string()
  .trim()
  .refine((name) => spelt(name) ?? standInFor(name), {
    error: ({ input }) => `"${input}" is not a category that Gristmill detects. Those are ${ALL_CATEGORIES.join(', ')}`,
  })
  .transform((name) => spelt(name) ?? name);

export function categoriesFor(asked: readonly string[], domain: string): string[] {
  const categories = (asked.length > 0 ? asked : ['Default']).flatMap(
    (name) => GROUPS[name] ?? standInFor(name) ?? name,
  );
  return [...new Set(categories)].filter((category) => domain !== 'phi' || category !== ANY_SECRET).sort();
}

export function adviseOnCategories(asked: readonly string[]): string[] {
  return asked.flatMap((name) => {
    if (name === 'PersonType')
      return 'No local model finds PersonType, so job titles and roles are neither listed nor masked.';
    const standIn = standInFor(name);
    return standIn ? `Gristmill cannot tell ${name} from its like, so it reports every ${standIn} instead.` : [];
  });
}
