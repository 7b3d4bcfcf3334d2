import { z } from 'zod';
import { languageKey } from '../../models/translate/languages.js';

export function notALanguage(code: unknown): string {
  return `"${code}" is not the code of a language, such as "fr" or "zh-Hans"`;
}

export const languageCodeSchema = z
  .string()
  .trim()
  .refine(languageKey, { error: ({ input }) => notALanguage(input) });
