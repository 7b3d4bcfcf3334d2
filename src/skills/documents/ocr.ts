import { z } from 'zod';
import { ocrLanguage } from '../../crack/ocr/languages.js';
import type { OcrWord } from '../../crack/ocr/protocol.js';
import { OCR_VERSION } from '../../crack/ocr/reader.js';
import { choice, flag, ignored } from '../../definitions/schemas/values.js';
import { required } from '../../definitions/skill.js';
import type { Skill } from '../services.js';
import { primaryLanguage } from '../text/language/codes.js';
import { fileKeyOf, fileOf } from './file-data.js';

const LINE_ENDINGS = { space: ' ', carriageReturn: '\r', lineFeed: '\n', carriageReturnLineFeed: '\r\n' };
const DETECT = 'unk';

const PARAMETERS = z.strictObject({
  defaultLanguageCode: z
    .string()
    .transform((code) => primaryLanguage(code) || 'en')
    .default('en'),
  lineEnding: choice(['space', 'carriageReturn', 'lineFeed', 'carriageReturnLineFeed']).default('space'),
  // Azure's current engine reads turned text, whatever the first says, and the second is retired.
  detectOrientation: flag.optional(),
  textExtractionAlgorithm: ignored,
});

const PLACED_TEXT = { text: 'string', boundingBox: [{ x: 'number', y: 'number' }] } as const;

export const ocrSkill: Skill<z.infer<typeof PARAMETERS>> = {
  version: 1,
  costly: true,
  inputs: { image: required('object') },
  outputs: {
    text: 'string',
    layoutText: { language: 'string', text: 'string', lines: [PLACED_TEXT], words: [PLACED_TEXT] },
  },
  readParameters: (given) => PARAMETERS.parse(given),
  advise: ({ defaultLanguageCode: code }) =>
    code === DETECT || ocrLanguage(code)
      ? []
      : [`OCR has no data for the language "${code}", so text is read in the language that it most resembles`],
  create({ defaultLanguageCode, lineEnding }, { ocr, signal }) {
    const expected = ocrLanguage(defaultLanguageCode)?.language;
    return {
      identity: [OCR_VERSION, expected, lineEnding],
      keyOf: ({ image }) => fileKeyOf(image),
      batchSize: 1,
      parallelism: ocr.parallelism,
      async run([{ image }]) {
        const { bytes } = await fileOf(image, signal);
        const { lines, language = expected ?? DETECT, warnings } = await ocr.readLayout(bytes, expected);
        const text = lines.map((line) => line.text).join(LINE_ENDINGS[lineEnding]);
        const words = lines.flatMap((line) => line.words);
        const layoutText = { language, text, lines: lines.map(placed), words: words.map(placed) };
        return [{ outputs: { text, layoutText }, warnings }];
      },
    };
  },
};

function placed({ text, corners }: OcrWord): object {
  return { boundingBox: corners, text };
}
