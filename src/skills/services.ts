import type { OcrReader } from '../crack/ocr/reader.js';
import type { Embedder } from '../definitions/model.js';

/** What the built-in skills get from the job that runs them. */
export interface SkillServices {
  readonly ocr: OcrReader;
  /** The model that a skill's `model` parameter names. */
  embedder(reference: string): Embedder;
}
