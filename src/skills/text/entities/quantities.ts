import { type Finder, patternFinder, SCORES } from './finding.js';

const SMALL = `two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty`;
const LARGE = 'hundred|thousand|[mb]illion|trillion|dozen';
/** "One" alone is more often a pronoun. */
const IN_WORDS = `(?:${SMALL}|${LARGE}|one(?= (?:${LARGE})))(?:[ -](?:one|${SMALL}|${LARGE})){0,6}`;
const IN_DIGITS = String.raw`(?:(?<!\S)[-−])?\d{1,20}(?:[.,\u00a0\u202f]\d{1,12}){0,5}(?: (?:${LARGE}))?`;
const NUMBER = `(?:${IN_DIGITS}|${IN_WORDS})`;
const CURRENCY_CODES = 'USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR';
const UNITS = [
  '(?:[kcm]?m|ft)[²³23]?|km/h|mph|[km]?g|m?l|lbs?|oz|[kmgt]b|[kmg]hz|[km]wh?',
  '(?:square |cubic )?(?:(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))s?|miles?|feet|foot|inch(?:es)?|yards?)',
  'acres?|hectares?|ton(?:ne)?s?|pounds?|ounces?|gallons?|(?:kilo|mega|giga|tera)?bytes?',
].join('|');

function quantityFinder(subcategory: string, pattern: string): Finder {
  const whole = new RegExp(
    String.raw`(?<![\p{L}\p{N}]|[\p{L}\p{N}][.,]|\p{L}-)(?:${pattern})(?![\p{L}\p{N}]|[.,]\d)`,
    'dgiu',
  );
  return patternFinder(whole, { category: 'Quantity', subcategory, score: SCORES.patterned });
}

export const findAges = quantityFinder(
  'Age',
  String.raw`${NUMBER}[ -](?:(?:year|month)s?[ -]old|years of age|y/?o)|(?:aged?(?: of| is|:)?|turn(?:ed|s|ing)) (?<value>\d{1,3})`,
);

/** The more particular come first. */
export const QUANTITY_FINDERS: Finder[] = [
  findAges,
  quantityFinder('Percentage', `${NUMBER} ?(?:%|per ?cent)`),
  quantityFinder(
    'Currency',
    String.raw`(?:(?:US)?\p{Sc}|${CURRENCY_CODES}) ?${IN_DIGITS}(?:[km]|bn)?|${NUMBER} ?(?:\p{Sc}|${CURRENCY_CODES}|dollars?|euros?|cents?|yen|rupees?)`,
  ),
  quantityFinder('Temperature', `${NUMBER} ?(?:° ?[CF]|degrees(?: celsius| fahrenheit)?)`),
  quantityFinder('Dimension', `${NUMBER}[ -]?(?:${UNITS})`),
  quantityFinder(
    'Ordinal',
    String.raw`\d{1,9}(?:st|nd|rd|th)|first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th`,
  ),
  quantityFinder('Number', NUMBER),
];
