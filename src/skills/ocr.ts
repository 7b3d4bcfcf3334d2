import { OCR_VERSION } from '../crack/ocr/reader.js';
import type { SkillType } from '../definitions/skill.js';
import type { SkillServices } from './services.js';

/** `image` is the encoded picture alone, so that a result holds wherever the picture moves. */
export const ocrSkill: SkillType<SkillServices> = {
  type: '#Gristmill.OcrSkill',
  version: OCR_VERSION,
  costly: true,
  parameters: [],
  inputs: { image: 'required', language: 'optional' },
  outputs: ['text', 'language'],
  create: (_parameters, { ocr }) => ({
    batchSize: 1,
    parallelism: ocr.parallelism,
    async run([{ image, language }]) {
      const { warnings, ...outputs } = await ocr.read(image as Uint8Array, language as string | undefined);
      return [{ outputs, warnings }];
    },
  }),
};
