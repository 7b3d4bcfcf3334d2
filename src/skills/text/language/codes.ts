export const UNKNOWN = '(Unknown)';

const NAMES = new Intl.DisplayNames('en', { type: 'language' });
/** Where Azure's name is not the Unicode one. */
const AZURE_NAMES: Record<string, string> = {
  zh_chs: 'Chinese_Simplified',
  zh_cht: 'Chinese_Traditional',
  bn: 'Bengali',
  tl: 'Tagalog',
  [UNKNOWN]: UNKNOWN,
};
const SAME_LANGUAGE: Record<string, string> = { nb: 'no', nn: 'no', fil: 'tl' };

/** `pt` for `pt-BR`, and `zh` for `zh_chs`. */
export function primaryLanguage(code: string): string {
  const [language] = code.trim().toLowerCase().split(/[-_]/);
  return Object.hasOwn(SAME_LANGUAGE, language) ? SAME_LANGUAGE[language] : language;
}

export function languageName(code: string): string {
  return AZURE_NAMES[code] ?? (NAMES.of(code) as string);
}
