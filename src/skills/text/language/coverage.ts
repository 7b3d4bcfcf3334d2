// Keeps text away from a model that cannot read it.
import { languageOf } from '../../../crack/language.js';
import { shareTurn } from '../../../processes/turns.js';
import { sentenceSpans } from '../../utility/sentences.js';
import { piecesOf, type Span, spanOf } from '../spans.js';
import { primaryLanguage, UNKNOWN } from './codes.js';
import { plainLanguageOf, withoutNames } from './detect.js';

/** A stretch of text in a language or a script that is not covered. */
export interface ForeignSpan extends Span {
  /** For messages: `"fr"`, or `another script`. */
  language: string;
}

/** About as much as the detector reads at once. */
const LONGEST_SENTENCE = 280;
const SCRIPTS_OF: Record<string, string[]> = { Jpan: ['Hani', 'Hira', 'Kana'], Kore: ['Hang', 'Hani'], Hans: ['Hani'] };

/** The languages that a model covers. */
export class Coverage {
  private readonly languages: string[];
  private readonly coversAll: boolean;
  private readonly otherScript: RegExp;

  /** `listed` is as a model card has it, where `multilingual` alone stands for every language. */
  constructor(listed: readonly string[]) {
    this.languages = listed.map(primaryLanguage).filter((code) => /^[a-z]{2,3}$/.test(code));
    this.coversAll = this.languages.length === 0 && listed.includes('multilingual');
    const scripts = this.languages
      .map((language) => new Intl.Locale(language).maximize().script ?? 'Latn')
      .flatMap((script) => SCRIPTS_OF[script] ?? script);
    const known = ['Zyyy', 'Latn', ...new Set(scripts)].map((script) => `\\p{sc=${script}}`).join('');
    // A lone Greek letter is a symbol.
    this.otherScript = new RegExp(`(?!\\p{sc=Grek}(?!\\p{sc=Grek}))(?:(?![${known}])\\p{L}\\p{M}*)+`, 'gu');
  }

  has(code: string): boolean {
    return this.coversAll ? code !== UNKNOWN : this.languages.includes(primaryLanguage(code));
  }

  toString(): string {
    return this.coversAll ? 'any known language' : this.languages.join(', ');
  }

  /** The sentences that are plainly in another language, and the words in another script. A sentence too short to tell goes with the whole. */
  async foreignSpans(text: string): Promise<ForeignSpan[]> {
    if (this.coversAll) return [];
    const whole = plainLanguageOf(text);
    const spans: ForeignSpan[] = [];
    for (const { start, end } of sentenceSpans(text).flatMap((span) => piecesOf(text, LONGEST_SENTENCE, span))) {
      const sentence = text.slice(start, end);
      const language = languageOf(withoutNames(sentence)) ?? whole;
      if (language && !this.has(language)) spans.push({ start, end, language: `"${language}"` });
      else {
        for (const word of Array.from(sentence.matchAll(this.otherScript), spanOf)) {
          spans.push({ start: start + word.start, end: start + word.end, language: 'another script' });
        }
      }
      await shareTurn();
    }
    return spans;
  }
}
