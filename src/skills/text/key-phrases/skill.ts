import { z } from 'zod';
import { integer } from '../../../definitions/schemas/values.js';
import { shareTurn } from '../../../processes/turns.js';
import type { Skill } from '../../services.js';
import { sentenceSpans } from '../../utility/sentences.js';
import { defaultLanguageCode, modelVersion, noOutput, TEXT_INPUTS, textRunner } from '../common.js';
import { primaryLanguage } from '../language/codes.js';
import { plainLanguageOf } from '../language/detect.js';
import { piecesOf } from '../spans.js';
import { candidateFinder, hasStopWords, type Phrase } from './candidates.js';
import { rankPhrases } from './rank.js';

/** The tagger and the word segmenter slow down on a sentence that never ends. */
const LONGEST_SENTENCE = 1000;

/** A line that starts in lower case was only wrapped. */
const LINE_OR_CELL = /\n(?!\s{0,16}\p{Ll})|\t/u;

const schema = z.strictObject({ defaultLanguageCode, maxKeyPhraseCount: integer(0).optional(), modelVersion });

export const keyPhraseSkill: Skill<z.infer<typeof schema>> = {
  version: 1,
  costly: true,
  inputs: TEXT_INPUTS,
  outputs: { keyPhrases: ['string'] },
  readParameters: (given) => schema.parse(given),
  advise: ({ defaultLanguageCode: code }) => (hasStopWords(primaryLanguage(code)) ? [] : [notCovered(code)]),
  create: ({ defaultLanguageCode, maxKeyPhraseCount }) =>
    textRunner(async (text, { languageCode }) => {
      const code = (languageCode as string | undefined) || plainLanguageOf(text) || defaultLanguageCode;
      const language = primaryLanguage(code);
      if (!hasStopWords(language)) return noOutput(notCovered(code));
      const find = await candidateFinder(language);
      const phrases: Phrase[] = [];
      for (const { start, end } of sentenceSpans(text, language).flatMap((span) =>
        piecesOf(text, LONGEST_SENTENCE, span),
      )) {
        for (const line of text.slice(start, end).split(LINE_OR_CELL)) phrases.push(...find(line.replace(/\s+/g, ' ')));
        await shareTurn();
      }
      return { outputs: { keyPhrases: rankPhrases(phrases).slice(0, maxKeyPhraseCount || undefined) } };
    }),
};

function notCovered(code: string): string {
  return `Text in "${code}" gets no key phrases, since Gristmill has no stop words for it.`;
}
