import { OCR_VERSION } from '../crack/ocr/reader.js';
import { incidental, required } from '../definitions/skill.js';
import { readStrings } from './own-parameters.js';
import type { Skill } from './services.js';

/** `image` is the encoded picture alone, so that a result holds wherever the picture moves. */
export const ocrSkill: Skill = {
  version: OCR_VERSION,
  costly: true,
  inputs: { image: required('any'), language: incidental('string') },
  outputs: { text: 'string', language: 'string' },
  readParameters: (given) => readStrings(given),
  create: (_parameters, { ocr }) => ({
    batchSize: 1,
    parallelism: ocr.parallelism,
    async run([{ image, language }]) {
      const { warnings, ...outputs } = await ocr.read(image as Uint8Array, language as string | undefined);
      return [{ outputs, warnings }];
    },
  }),
};
