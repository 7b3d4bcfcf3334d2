// The entities that rules find. Where two findings overlap, the earlier finder wins.
import { findAddresses } from './addresses.js';
import { findEmails, findIpAddresses, findUrls, PHONE_FINDERS } from './contacts.js';
import { dateFinders } from './dates.js';
import type { Finder } from './finding.js';
import { QUANTITY_FINDERS } from './quantities.js';

/** These win over the model's names. */
export const EXACT_FINDERS: Finder[] = [findEmails, findUrls, findIpAddresses, ...PHONE_FINDERS, findAddresses];

/** These yield to the model's names, as in "April Jones" and "Century 21". */
export function looseFinders(language: string): Finder[] {
  return [...dateFinders(language), ...QUANTITY_FINDERS];
}
