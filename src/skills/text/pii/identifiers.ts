// Account numbers, identity numbers and secrets.
import { countrySpecs, isValidBIC, isValidIBAN } from 'ibantools';
import { type Finder, type Finding, patternFinder, SCORES } from '../entities/finding.js';

const { validated, patterned, possible } = SCORES;

/** What may stand between groups of digits: a space or a dash of any kind, or a line break where text was wrapped. */
const GAP = String.raw`(?:[\s.\p{Pd}]|\r\n)`;
const digitsOf = (found: string): number[] => Array.from(found.replace(/\D/g, ''), Number);

function passesLuhn(digits: number[]): boolean {
  const terms = digits.toReversed().map((digit, place) => (place % 2 === 0 ? digit : 2 * digit - (digit > 4 ? 9 : 0)));
  return terms.reduce((sum, term) => sum + term, 0) % 10 === 0;
}

function passesRoutingCheck(found: string): boolean {
  return digitsOf(found).reduce((sum, digit, place) => sum + digit * [3, 7, 1][place % 3], 0) % 10 === 0;
}

/** An expiry date or another number may stand beside a card's, so every run of whole groups is tried. */
const findCards: Finder = (text) => {
  const groups = [...text.matchAll(/\d+/g)];
  const isGap = new RegExp(`^${GAP}$`, 'u');
  return groups.flatMap(({ index: start }, first) => {
    let card: Finding | undefined;
    let [digits, end] = ['', start];
    for (const { 0: group, index } of groups.slice(first, first + 6)) {
      if (digits ? !isGap.test(text.slice(end, index)) : group.length < 4) break;
      [digits, end] = [digits + group, index + group.length];
      if (digits.length >= 12 && digits.length <= 19 && passesLuhn(digitsOf(digits))) {
        card = { category: 'CreditCardNumber', start, end, score: validated };
      }
    }
    return card ?? [];
  });
};

/** The country tells the length, and so where the number ends. */
const findIbans: Finder = (text) =>
  [...text.matchAll(/(?<![\p{L}\d])([a-z]{2}) ?\d\d/giu)].flatMap(({ 1: country, index: start }) => {
    const length = countrySpecs[country.toUpperCase()]?.chars;
    const [found] = (length && new RegExp(`^(?:[\\s-]{0,2}[a-z\\d]){${length}}`, 'i').exec(text.slice(start))) || [];
    if (!found || !isValidIBAN(found.replace(/[\s-]/g, '').toUpperCase())) return [];
    return { category: 'InternationalBankingAccountNumber', start, end: start + found.length, score: validated };
  });

/** Finds what follows a label on its line, or at the start of the next. */
function labelled(label: string, value: string, category: string, isValid?: (found: string) => boolean): Finder {
  const pattern = new RegExp(
    String.raw`\b(?:${label})\b[^\d\n]{0,24}?\n?(?<![\p{L}\d])(?<value>${value})(?![\p{L}\d])`,
    'dgiu',
  );
  return patternFinder(pattern, { category, score: patterned }, isValid);
}

const CODE = String.raw`[a-z]{0,5}-?\d[a-z\d-]{3,30}(?: \d{2,8}){0,5}`;

export const IDENTIFIER_FINDERS: Finder[] = [
  findIbans,
  findCards,
  patternFinder(/(?<![\d-])\d{3}(?<gap>[ \p{Pd}])\d\d\k<gap>\d{4}(?!-?\d)/gu, {
    category: 'USSocialSecurityNumber',
    score: patterned,
  }),
  labelled('ssn|social security', String.raw`\d{3}[ .]?\d\d[ .]?\d{4}`, 'USSocialSecurityNumber'),
  labelled('aba|routing|rtn', String.raw`\d{9}`, 'ABARoutingNumber', passesRoutingCheck),
  labelled(
    'swift|bic',
    String.raw`[a-z]{6}[a-z\d]{2}(?:[a-z\d]{3})?`,
    'SWIFTCode',
    (found) => /^[A-Z\d]+$/.test(found) && isValidBIC(found),
  ),
];

const SECRET = { category: 'Secret', score: patterned };

export const SECRET_FINDERS: Finder[] = [
  patternFinder(
    /(?:password|passwd|passphrase|pwd|secret|token|(?:account|access|api|secret)[ _-]?key|SharedAccessSignature|\bsig)["']? ?[:=] ?["']?(?<value>[^\s;&"']{3,})/dgi,
    SECRET,
  ),
  patternFinder(/\b(?:password|passcode|PIN|CV[VC]2?)(?: is|:)? (?<value>(?=\S{0,30}\d)\S{2,60}[^\s.,;])/dgi, SECRET),
  patternFinder(/(?<![\w+/=-])[\w+/-]{32,}={0,2}/g, SECRET, (found) =>
    [/\d.*\d/, /[a-z][A-Z]/, /[A-Z]{2}/].every((mark) => mark.test(found)),
  ),
];

/** Passports, licences and national numbers have too many forms to tell apart, so any long or labelled number counts. */
export const NUMBER_FINDERS: Finder[] = [
  labelled(
    'passport|licen[cs]e|account|acct|id|mrn|policy|patient|member|insurance|tax|ssn|card|iban|zip|post(?:al )?code',
    CODE,
    'IdentificationNumber',
  ),
  patternFinder(
    /(?<![\p{L}\p{Nd}]|\p{Sc} ?|\d[.,])(?:[A-Z]{2} (?=\d\d \d\d \d\d [A-D]\b))?[A-Za-z\p{Nd}]{1,40}(?:(?:[\p{Pd}/]|(?<=\p{Nd})[ .](?=\p{Nd}))[A-Z\p{Nd}]{1,40}){0,8}(?:(?<=\d\d \d\d \d\d) [A-D]\b)?/gu,
    { category: 'IdentificationNumber', score: possible },
    (found) =>
      (found.match(/\p{Nd}/gu) ?? []).length >= (/[A-Z]/.test(found) ? 6 : 7) &&
      !/^\d{1,3}(?:\.\d+)$|^\d+\.\d\d$/.test(found),
  ),
];
