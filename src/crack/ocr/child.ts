// An OCR process: see `OcrReader`.
import { serveTasks } from '../../processes/serve.js';
import { detectLanguages } from '../language.js';
import type { OcrRequest, Recognition, Survey } from './protocol.js';
import { recognize, survey } from './tesseract.js';
import { legibleText } from './words.js';

serveTasks(async (request: OcrRequest): Promise<Recognition | Survey> => {
  if (request.kind === 'survey') return survey(request.image, request.data);
  const result = legibleText(recognize(request.image, request.data, request.turns));
  return { ...result, language: detectLanguages(result.text).language };
});
