// Street addresses. A street is known by a word such as "Road" beside a number, and takes in the place that follows.
import { patternFinder, SCORES } from './finding.js';

const anyCase = (words: string): string => `(?:${words}|${words.toLowerCase()}|${words.toUpperCase()})`;

const NAME = String.raw`(?:\p{Lu}[\p{L}\p{M}'’.-]{0,30}|\d{1,3}(?:st|nd|rd|th))`;
const HOUSE = String.raw`\d{1,6}[A-Za-z]?(?:[-/]\d{1,4})?`;
const PLAIN_STREET = anyCase('Street|Avenue|Road|Boulevard|Lane|Ave|Blvd|Rd|St');
/** Common words too, so they count only after a name. */
const OTHER_STREET =
  'Drive|Dr|Court|Ct|Place|Pl|Square|Sq|Way|Terrace|Parkway|Pkwy|Highway|Hwy|Circle|Close|Crescent|Trail|Plaza|Row|Alley|Loop|Ln|Gardens|Broadway';
const LEADING_STREET = anyCase('Rue|Avenue|Avenida|Boulevard|Chemin|Calle|Carrer|Rua|Viale|Piazza|Corso|Paseo|Ul\\.');
const STREET_ENDING = 'stra(?:ß|ss)e|str\\.|weg|gasse|platz|allee|straat|laan|gracht|gatan|vägen|vej|veien|gade|katu';
const PARTICLE = "(?:de|del|della|des|du|da|do|dos|di|la|le|van|[dl]['’]\\p{L}{1,30})";

const STREET = [
  `${HOUSE},? (?:${NAME} ){1,4}(?:${PLAIN_STREET}|${OTHER_STREET}|${OTHER_STREET.toUpperCase()})(?:\\.(?=,| \\p{Lu}{1,2}\\b| Apt| Suite))?(?: (?:[NS][EW]?|[EW]|North|South|East|West)\\b)?`,
  `${HOUSE} (?:(?!(?:the|a|of|on|in|to|from|down|up) )[\\p{Ll}\\d]{1,20} ){1,2}${PLAIN_STREET}`,
  `${HOUSE},? ${LEADING_STREET}(?: (?:${PARTICLE}|${NAME})){1,5}`,
  `(?:${LEADING_STREET}|Via)(?: (?:${PARTICLE}|${NAME})){1,5},? ${HOUSE}`,
  `(?:\\p{Lu}[\\p{L}-]{1,30}(?:${STREET_ENDING})|${NAME} (?:Stra(?:ß|ss)e|Str\\.|Weg|Platz|Allee)) ${HOUSE}`,
  `${anyCase('P\\.? ?O\\.? Box')} \\d{1,8}`,
].join('|');
const UNIT = `(?:${anyCase('Apt|Apartment|Suite|Ste|Unit|Flat|Floor|Room')}\\.? ?#?|#)\\d{1,5}[A-Za-z]?`;
const POSTCODE = String.raw`(?:\d{4,6}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)`;
const GAP = String.raw`[, \r\n]{1,4}`;
const TOWN = String.raw`\p{Lu}[\p{L}\p{M}'’-]{1,30}(?: \p{Lu}[\p{L}\p{M}'’-]{1,30}){0,2}`;
const PLACE = `${GAP}${POSTCODE} ${TOWN}|(?:${GAP}${TOWN}){0,3}${GAP}${POSTCODE}|(?:, ${TOWN}){1,3}`;

export const findAddresses = patternFinder(
  new RegExp(
    `(?<![\\p{L}\\p{N}])(?:${UNIT}${GAP})?(?:${STREET})(?:\\.?${GAP}${UNIT})?(?:${PLACE})?(?![\\p{L}\\p{N}])`,
    'gu',
  ),
  { category: 'Address', score: SCORES.patterned },
);
