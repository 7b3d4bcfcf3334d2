// `Date.parse` will not do: it uses the machine's zone, guesses the order of day and month, and finds dates in anything.
import { misfit, toText } from './scalars.js';

const MAX_DATE_LENGTH = 80;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?`;
const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th)?`;
const MONTH_NAME = String.raw`(?<monthName>[a-z]{3,9})\.?`;
const YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const TIME = String.raw`(?<hour>\d{1,2})(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?`;
const ZONE = String.raw`(?:z|utc|gmt)?(?:(?<sign>[+-])(?<zoneHours>\d\d?)(?::?(?<zoneMinutes>\d\d))?)?`;
const CLOCK = String.raw`(?:(?:t|,? (?:at )?)${TIME} ?(?:(?<half>[ap])\.?m\.?)? ?${ZONE}|z)?`;

const SPELLINGS = [
  String.raw`(?<year>\d{4}|[+-][01]\d{5})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  // Those who write dots put the day first.
  String.raw`(?<day>\d\d?)\. ?(?<month>0?\d|1[0-2])\. ?${YEAR}`,
  String.raw`(?<first>\d\d?)[-/.](?<next>\d\d?)[-/.]${YEAR}`,
  String.raw`${WEEKDAY}${DAY}\.?[ -]${MONTH_NAME},?[ -]${YEAR}`,
  `${WEEKDAY}${MONTH_NAME} ${DAY},? ${YEAR}`,
].map((date) => new RegExp(`^${date}${CLOCK}$`, 'i'));

const USUAL =
  /^(\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8]))(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(\.\d{3})?Z?)?$/;

type Parts = Record<string, string | undefined>;

/** ISO 8601 in UTC, to the millisecond. A time without a zone is in UTC. */
export function toDate(value: unknown): string {
  const text = toText(value).trim();
  // What programs write needs only its end changed. Days that a month may lack take the long way.
  const usual = USUAL.exec(text);
  if (usual) return `${usual[1]}T${usual[2] ?? '00:00:00'}${usual[3] ?? '.000'}Z`;
  const parts = partsOf(text);
  if (parts.year?.length === 2) misfit('has a year of two digits, which could be in any century');
  const [month, day] = monthAndDay(parts);
  const moment = new Date(0);
  moment.setUTCFullYear(Number(parts.year), month - 1, day);
  if (moment.getUTCMonth() !== month - 1) misfit('is not a day of the calendar');
  return new Date(moment.getTime() + timeOfDay(parts)).toISOString();
}

function partsOf(text: string): Parts {
  const spaced = text.length > MAX_DATE_LENGTH ? '' : text.replace(/\s+/g, ' ');
  for (const spelling of SPELLINGS) {
    const parts = spelling.exec(spaced)?.groups;
    if (parts) return parts;
  }
  if (/^\d+(?:\.\d+)?$/.test(spaced)) misfit('is a number, which could count years, days, seconds or milliseconds');
  return misfit('is not a date such as 2024-03-31 or 2024-03-31T14:30:00+02:00');
}

function monthAndDay({ month, monthName, day, first, next }: Parts): [number, number] {
  if (monthName) return [MONTHS.findIndex((name) => name.startsWith(monthName.toLowerCase())) + 1, Number(day)];
  if (month) return [Number(month), Number(day)];
  const [low, high] = [Number(first), Number(next)].sort((a, b) => a - b);
  if (high <= 12 && low !== high) misfit('could have the day or the month first; write it as year-month-day');
  return [low, high];
}

/** In milliseconds from midnight in UTC. */
function timeOfDay({ hour, minute, second, fraction = '', half, sign, zoneHours, zoneMinutes }: Parts): number {
  if (hour === undefined) return 0;
  const [hours, minutes, seconds, shiftHours, shiftMinutes] = [hour, minute, second, zoneHours, zoneMinutes].map(
    (part) => Number(part ?? 0),
  );
  if (hours > (half ? 12 : 23) || Math.max(minutes, seconds, shiftMinutes) > 59 || shiftHours > 14) {
    misfit('is not a time of day');
  }
  const fullHours = half ? (hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hours;
  const shift = (sign === '-' ? -1 : 1) * (shiftHours * 60 + shiftMinutes);
  return ((fullHours * 60 + minutes - shift) * 60 + seconds) * 1000 + Number(fraction.padEnd(3, '0').slice(0, 3));
}
