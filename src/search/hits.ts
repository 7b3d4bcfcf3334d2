// Finds what stands for a passage's source, title, text and page among the fields of any index.
import type { FieldValue, IndexDefinition } from '../definitions/index-definition.js';
import { childPath } from '../sources/paths.js';
import type { Origin } from '../store/ledger.js';
import type { QueryWord } from './analysis/query-words.js';
import { type Fields, holdsText, type LeafField, leafFields } from './fields.js';
import { countMatchingWords } from './highlight.js';

export interface Passage {
  source: string;
  title: string;
  text: string;
  page: number | null;
}

/** Best first. */
const TITLE_NAMES = [/^title$/i, /title$/i, /^name$/i, /^(?!metadata_storage_)\w*name$/i];
const PAGE_NAME = /(?:^|\/)page_?(?:number|num|no)?$/i;

/** Whether it has the fields of `ingest`'s index, which are a passage's as they stand. */
export function holdsPassages({ fields, languageField }: IndexDefinition): boolean {
  const has = (wanted: string): boolean => fields.some(({ name, retrievable }) => name === wanted && retrievable);
  return languageField !== undefined && ['source', 'title', 'text', 'page'].every(has);
}

export function passageFinder(
  index: IndexDefinition,
  words: readonly QueryWord[],
): (fields: Fields, origin: Origin | undefined) => Passage {
  if (holdsPassages(index)) return ({ source, title, text, page }) => ({ source, title, text, page }) as Passage;
  const leaves = leafFields(index.fields).filter(({ retrievable, key }) => retrievable && !key);
  const single = leaves.filter(({ collection }) => !collection);
  const titles = TITLE_NAMES.flatMap((pattern) => single.filter(({ name }) => pattern.test(name)));
  const pages = single.filter(({ name }) => PAGE_NAME.test(name));
  const texts = leaves.filter(holdsText);
  const searched = texts.filter(({ searchable }) => searchable);
  return (fields, origin) => {
    const valuesOf = (candidates: LeafField[]): FieldValue[] => candidates.map(({ valueIn }) => valueIn(fields));
    const language = index.languageField && fields[index.languageField];
    return {
      source: origin ? childPath(origin.folder, origin.name) : '',
      title: valuesOf(titles).find(isText) ?? origin?.name ?? '',
      text: bestText(valuesOf(searched), language, words) ?? bestText(valuesOf(texts), language, []) ?? '',
      page: valuesOf(pages).find((value): value is number => Number.isInteger(value) && Number(value) > 0) ?? null,
    };
  };
}

function isText(value: FieldValue): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

/** The one with the most different words of the query, and then the longest. Paths and encoded keys come last. */
function bestText(values: readonly FieldValue[], language: unknown, words: readonly QueryWord[]): string | undefined {
  const texts = values.flat().filter(isText);
  if (texts.length < 2) return texts[0];
  const merits = texts.map((text) => ({
    text,
    matches: countMatchingWords(text, language, words),
    isProse: Number(/[^!-~]/.test(text)),
  }));
  return merits.sort((a, b) => b.matches - a.matches || b.isProse - a.isProse || b.text.length - a.text.length)[0].text;
}
