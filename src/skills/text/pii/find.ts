import type { Classifier } from '../../../models/classify/classifier.js';
import { findNames, findNamesOfAnyCase } from '../../../models/classify/names.js';
import { findAddresses } from '../entities/addresses.js';
import { findEmails, findIpAddresses, findUrls, PHONE_FINDERS } from '../entities/contacts.js';
import { dateFinders } from '../entities/dates.js';
import { type Finding, findAll, patternFinder, SCORES } from '../entities/finding.js';
import { findAges } from '../entities/quantities.js';
import { spanOf } from '../spans.js';
import { findAddressBlocks } from './address-blocks.js';
import { IDENTIFIER_FINDERS, NUMBER_FINDERS, SECRET_FINDERS } from './identifiers.js';

const WORD = /[\p{L}\p{M}]+/gu;

const findIntroduced = patternFinder(
  /(?:\b(?:Mrs?|Ms|Miss|Dr|Prof)\.?|\b[Mm]y name is|\b(?:Name|Patient|Signed):) (?<value>\p{Lu}[\p{L}\p{M}'’-]{1,30}(?: \p{Lu}\.)?(?: \p{Lu}[\p{L}\p{M}'’-]{1,30}){0,2})/dgu,
  { category: 'Person', score: SCORES.patterned },
);

/** Everything found, overlaps included. Where findings overlap, the earlier is the better description. */
export async function findPersonalData(text: string, language: string, names: readonly Finding[]): Promise<Finding[]> {
  const exact = await findAll(text, [
    findEmails,
    findUrls,
    findIpAddresses,
    ...IDENTIFIER_FINDERS,
    ...PHONE_FINDERS,
    ...SECRET_FINDERS,
    findAddresses,
  ]);
  const loose = await findAll(text, [...dateFinders(language), findAges, ...NUMBER_FINDERS]);
  return [...exact, ...names, ...loose, ...findAddressBlocks(text, [...exact, ...names])].map((found) =>
    found.subcategory === 'Age' ? { ...found, category: 'Age', subcategory: undefined } : found,
  );
}

/** Errs towards finding too much: it reads the text in two spellings, and a person found once is found everywhere. */
export async function findAllNames(model: Classifier, text: string): Promise<Finding[]> {
  const [asWritten, respelt] = await Promise.all([findNames(model, text), findNamesOfAnyCase(model, text)]);
  const isPerson = ({ category }: Finding) => category === 'Person';
  const names = [...asWritten, ...respelt.filter(isPerson), ...(await findAll(text, [findIntroduced]))];
  const scores = new Map<string, number>();
  for (const { start, end, score } of names.filter(isPerson)) {
    for (const word of text.slice(start, end).match(WORD) ?? []) {
      if (word.length > 2 && /^\p{Lu}/u.test(word)) scores.set(word, Math.max(score, scores.get(word) ?? 0));
    }
  }
  for (const match of text.matchAll(WORD)) {
    const score = scores.get(match[0]);
    if (score) names.push({ category: 'Person', ...spanOf(match), score });
  }
  return names;
}
