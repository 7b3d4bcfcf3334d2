// The address patterns know few of the world's streets. For masking, any block of names and numbers with a sign of
// being an address is one.
import { type Finding, SCORES } from '../entities/finding.js';
import { spanOf } from '../spans.js';

const PART = String.raw`(?!I\b)(?:(?:Apt|Ste|St|Rd|Ave|Str|No|\p{Lu})\.|[\p{Lu}\d#][\p{L}\p{M}\d'’/-]{0,40})`;
const PARTICLE = '(?:[dl][aeiou][ls]?|van|von|der|am|e|y|upon|apt\\.?|suite|unit|box)';
/** On one line or on several, but not across a blank one. */
const GAP = String.raw`(?:[ ,]{0,2}\r?\n[ ,]{0,3}|,? {1,2})`;
const BLOCK = new RegExp(String.raw`(?<![\p{L}\d])${PART}(?:${GAP}(?:${PARTICLE} ){0,2}${PART}){1,24}`, 'gu');

const SIGN_WITHIN = /\b(?:[Aa]pt|Apartment|[Ss]uite|[Bb]ox)\.? #?\d|\b[A-Z]{2},? \d{5}\b/;
const SIGN_BEFORE =
  /\b(?:address\b[^.\n]{0,30}|(?:live[sd]?|living|resid\w+|located|office is) (?:at|on|in)|(?:sen[dt]|ship\w*|deliver\w*|mail\w*|moved)\b[^.\n]{0,20} to)\s*$/i;
const LOOK_BACK = 50;
/** Beside a place name: a postcode that is no year, or two numbers. */
const PLACE_NUMBERS = /\b(?!(?:19|20)\d\d\b)\d{4,6}\b|\d\D+\d/;

/** `known` holds the streets that the patterns found, and the model's locations. */
export function findAddressBlocks(text: string, known: readonly Finding[]): Finding[] {
  const startsOf = (wanted: string) =>
    new Set(known.filter(({ category }) => category === wanted).map(({ start }) => start));
  const [streets, places] = [startsOf('Address'), startsOf('Location')];
  return Array.from(text.matchAll(BLOCK), spanOf)
    .filter(({ start, end }) => {
      const block = text.slice(start, end);
      if (!/\d/.test(block) || !/\p{L}/u.test(block)) return false;
      const holds = (starts: Set<number>) => block.split('').some((_, index) => starts.has(start + index));
      return (
        holds(streets) ||
        SIGN_WITHIN.test(block) ||
        SIGN_BEFORE.test(text.slice(Math.max(0, start - LOOK_BACK), start)) ||
        (holds(places) && PLACE_NUMBERS.test(block))
      );
    })
    .map((span) => ({ ...span, category: 'Address', score: SCORES.possible }));
}
