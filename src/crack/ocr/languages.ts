/** For each script as Tesseract names it, ISO 639-1 codes and Tesseract's own. The commonest language comes first. */
const BY_SCRIPT: Record<string, string> = {
  Latin: `en:eng az:aze ca:cat cs:ces da:dan de:deu es:spa et:est eu:eus fi:fin fr:fra hr:hrv hu:hun is:isl it:ita
    lt:lit lv:lav ms:msa id:ind nl:nld no:nor pl:pol pt:por ro:ron sk:slk sl:slv sq:sqi sv:swe tl:fil tr:tur vi:vie yo:yor`,
  Cyrillic: 'ru:rus be:bel bg:bul sr:srp uk:ukr',
  Arabic: 'ar:ara fa:fas ur:urd',
  Devanagari: 'hi:hin mr:mar',
  Japanese: 'ja:jpn',
  Han: 'zh:chi_sim zh:chi_tra ja:jpn',
  Korean: 'ko:kor',
  Greek: 'el:ell',
  Hebrew: 'he:heb',
  Thai: 'th:tha',
  Armenian: 'hy:hye',
  Bengali: 'bn:ben',
  Ethiopic: 'am:amh',
  Georgian: 'ka:kat',
  Gujarati: 'gu:guj',
  Gurmukhi: 'pa:pan',
  Kannada: 'kn:kan',
  Lao: 'lo:lao',
  Malayalam: 'ml:mal',
  Oriya: 'or:ori',
  Tamil: 'ta:tam',
  Telugu: 'te:tel',
};

const SCRIPT_ALIASES: Record<string, string> = {
  Hangul: 'Korean',
  Hiragana: 'Japanese',
  Katakana: 'Japanese',
  Fraktur: 'Latin',
};

export interface OcrLanguage {
  /** ISO 639-1. */
  language: string;
  /** Tesseract's. */
  code: string;
  script: string;
}

const LANGUAGES: OcrLanguage[] = Object.entries(BY_SCRIPT).flatMap(([script, pairs]) =>
  pairs.split(/\s+/).map((pair) => ({ language: pair.slice(0, 2), code: pair.slice(3), script })),
);

export const ENGLISH: OcrLanguage = LANGUAGES[0];

export function ocrLanguage(language: string | undefined): OcrLanguage | undefined {
  return LANGUAGES.find((one) => one.language === language);
}

/** What to try for text in a script. Chinese characters serve three; the other scripts' languages read one another. */
export function languagesToTry(script: string = ''): OcrLanguage[] {
  const languages = LANGUAGES.filter((one) => one.script === (SCRIPT_ALIASES[script] ?? script));
  return script === 'Han' ? languages : languages.slice(0, 1);
}

export function nameOf({ language }: OcrLanguage): string {
  return new Intl.DisplayNames('en', { type: 'language' }).of(language) ?? language;
}
