import * as chrono from 'chrono-node';
import { primaryLanguage } from '../language/codes.js';
import { type Finder, patternFinder, SCORES } from './finding.js';

const { de, en, es, fi, fr, it, ja, nl, pt, ru, sv, uk, vi, zh } = chrono;
const PARSERS = new Map(Object.entries({ de, en, es, fi, fr, it, ja, nl, pt, ru, sv, uk, vi, zh }));
/** Only the words are reported, but whether "29 February" is a date depends on the year. */
const REFERENCE = { instant: new Date('2024-02-15T12:00:00Z'), timezone: 0 };
/** Words that are dates too seldom. */
const DOUBTFUL = /^(?:now|sun|sat|wed|mar|may|march|(?:an?|the) second|\d+ ?[a-z])$/;

const KIND = { category: 'DateTime', score: SCORES.patterned };

const findNumericDates = patternFinder(
  /(?<![\w./-])(?:[0-3]?\d(?<mark>[./-])[0-3]?\d\k<mark>(?:1[89]|20)\d\d|(?:1[89]|20)\d\d[./-][01]?\d[./-][0-3]?\d)(?!\w|[./-]\d)/g,
  { ...KIND, subcategory: 'Date' },
);

const findYears = patternFinder(
  /\b(?:in|since|by|until|from|to|of|during|before|after|year) (?<value>(?:1[5-9]|20)\d\ds?)(?![\w%]|[.,]\d)/dgi,
  { ...KIND, subcategory: 'DateRange' },
);

/** Dates in words are found in the languages that the parser knows, and dates in digits in any. */
export function dateFinders(language: string): Finder[] {
  const parser = PARSERS.get(primaryLanguage(language));
  const findWritten: Finder = (text) =>
    (parser?.parse(text, REFERENCE) ?? []).flatMap(({ index, text: found, start: first, end: last }) => {
      const words = found.replace(/^[\s,]*(?:(?:on|at|from) )?/i, '');
      if (DOUBTFUL.test(words)) return [];
      const hasDay = first.isCertain('day') || first.isCertain('weekday');
      const unit = first.isCertain('hour') ? (hasDay ? 'DateTime' : 'Time') : 'Date';
      const subcategory = last || (unit === 'Date' && !hasDay) ? `${unit}Range` : unit;
      const start = index + found.length - words.length;
      const end = start + words.replace(/[\s,]+$/, '').length;
      return [{ ...KIND, start, end, subcategory: subcategory === 'DateTime' ? undefined : subcategory }];
    });
  return [findWritten, findNumericDates, findYears];
}
