import { once } from '../../definitions/once.js';

const NAMES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

/** Languages of Azure's Translator that Node has no name for. */
const UNNAMED = ['mww', 'otq', 'yua'];
const LONGER_CODES = 'bho brx doi dsb fil gom hne hsb ikt iu-Latn lzh mai mn-Mong mni nso sr-Latn tlh yue zh-Hant';
/** As language detection gives them. */
const OLD_CODES = new Map([
  ['zh-chs', 'zh-Hans'],
  ['zh-cht', 'zh-Hant'],
]);

/**
 * One spelling for each written language: `fr` for `fr-CA`, `FRA` or `fr_FR`, and `zh-Hant` for `zh-TW`. A script
 * stays only where it is not the language's usual one. Undefined for a code that names no language.
 */
export function languageKey(code: string): string | undefined {
  const tag = code.trim().toLowerCase().replaceAll('_', '-');
  let locale: Intl.Locale;
  try {
    locale = new Intl.Locale(OLD_CODES.get(tag) ?? tag);
  } catch {
    return undefined;
  }
  const { language } = locale;
  if (!language || language === 'und' || !(NAMES.of(language) || UNNAMED.includes(language))) return undefined;
  const { script } = locale.maximize();
  const base = language === 'no' ? 'nb' : language;
  return script === new Intl.Locale(language).maximize().script ? base : `${base}-${script}`;
}

export function languageName(key: string): string {
  return NAMES.of(key) ?? key;
}

/** Such as `fr-en`. */
export function pairOf(from: string, to: string): string {
  return `${from}-${to}`;
}

/** The keys of every language with a two-letter code, and of the others that Azure's Translator has. */
export const knownLanguages = once((): string[] => {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const codes = [...letters.flatMap((first) => letters.map((second) => first + second)), ...LONGER_CODES.split(' ')];
  return [...new Set([...codes, ...UNNAMED].map(languageKey))].filter((key) => key !== undefined);
});
