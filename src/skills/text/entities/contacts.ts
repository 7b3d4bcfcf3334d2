// Email, web and IP addresses, and phone numbers.
import { isIP } from 'node:net';
import { findPhoneNumbersInText } from 'libphonenumber-js/max';
import { LinkifyIt } from 'linkify-it';
import { type Finder, patternFinder, SCORES } from './finding.js';

const links = new LinkifyIt({ fuzzyLink: true, fuzzyEmail: false, urlAuth: true });

export const findEmails = patternFinder(
  /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.%+'’-]{0,63}@(?:[\p{L}\p{M}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu,
  { category: 'Email', score: SCORES.validated },
);

export const findUrls: Finder = (text) =>
  (links.match(text) ?? [])
    // "report.md" and "ended.It" are under two-letter domains too.
    .filter(({ schema, raw }) => (schema ? schema !== 'mailto:' : /^www\.|\/|\.[a-z]{3,}$|\.co\.[a-z]{2}$/.test(raw)))
    .map(({ index, lastIndex, schema }) => ({
      category: 'URL',
      start: index,
      end: lastIndex,
      score: schema ? SCORES.validated : SCORES.patterned,
    }));

export const findIpAddresses = patternFinder(
  /(?<![\w.])(?:(?:[\da-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}|(?<=::))|\d{1,3}(?:\.\d{1,3}){3})(?!\w|\.\d)/gi,
  { category: 'IPAddress', score: SCORES.validated },
  (found) => isIP(found) > 0 && /\d/.test(found),
);

/** International numbers, and those of North America, that a numbering plan allows. */
const findValidPhones: Finder = (text) =>
  findPhoneNumbersInText(text, 'US')
    .filter(({ startsAt, endsAt }) => /\D/.test(text.slice(startsAt, endsAt)))
    .map(({ startsAt, endsAt }) => ({
      category: 'PhoneNumber',
      start: startsAt,
      end: endsAt,
      score: SCORES.validated,
    }));

const hasPhoneLength = (found: string): boolean => /^(?:\D*\d){7,20}$/.test(found);
const PHONE = { category: 'PhoneNumber', score: SCORES.patterned };

export const PHONE_FINDERS: Finder[] = [
  findValidPhones,
  patternFinder(
    /(?<![\w+.,/-])(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\) ?)?\d{1,12}(?:[ .-]\d{2,8}){0,5}|\(\d{2,5}\) ?\d{3,4}[ .-]?\d{3,4}|(?:\d{1,3}-)?\d{3}[ .-]\d{3}[ .-]\d{4}|0\d{1,4}(?<gap>[ .-])\d{2,8}(?:\k<gap>\d{2,4}){0,3}(?<=[\d .-]{11}))(?:x\d{1,5})?(?!\w|[.,-]\d)/g,
    PHONE,
    hasPhoneLength,
  ),
  patternFinder(
    /\b(?:(?:tele)?phone|tel|mobile|cell|fax|call(?:ed)?|dial)\b[^\d\n+(]{0,20}(?<value>[+(]{0,2}\d[\d ().-]{5,18}\d)(?!\w)/dgi,
    PHONE,
    hasPhoneLength,
  ),
];
