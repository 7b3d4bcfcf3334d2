// The default parsing mode: a file's text, metadata and images, under Azure's names.
import type { ParsingSettings } from '../../definitions/indexer.js';
import type { Cracker } from '../cracker.js';
import { type Box, cornersOf, DEFAULT_FIT, type ExtractedImage, type Extraction } from '../extraction.js';
import { asBuffer } from '../signatures.js';
import type { ParsedDocument, WholeFile } from './parse.js';

const PRESENTATION = /presentation|powerpoint/;
const WORD_PROCESSOR = /wordprocessing|msword|rtf|opendocument\.text/;

export type DefaultSettings = ParsingSettings & { allowSkillsetToReadFileData?: boolean };

export async function parseDefault(
  settings: DefaultSettings,
  file: WholeFile,
  cracker: Cracker,
): Promise<ParsedDocument> {
  const { imageAction = 'none', dataToExtract, encoding } = settings;
  const wantsContent = dataToExtract !== 'allMetadata';
  const wantsImages = wantsContent && imageAction !== 'none';
  const rendersPages = imageAction === 'generateNormalizedImagePerPage';
  const { normalizedImageMaxWidth: width = DEFAULT_FIT.width, normalizedImageMaxHeight: height = DEFAULT_FIT.height } =
    settings;
  const extraction = await cracker.crack({
    ...file,
    images: wantsImages ? 'all' : 'none',
    options: { fit: { width, height }, rendersPages, isVerbatim: true, encoding },
  });
  const values = metadataOf(extraction);
  if (!wantsContent) return { values };
  const { content, images, warnings, needsOcr, metadata } = extraction;
  values.content = content;
  if (wantsImages) values.normalized_images = images.map((image) => normalizedImage(image, !rendersPages));
  const isPicture = String(metadata.content_type).startsWith('image/');
  if (needsOcr && !isPicture && !wantsImages && !settings.allowSkillsetToReadFileData) {
    warnings.push('some of its text exists only in pictures. Reading that takes imageAction and an OCR skill');
  }
  return { values, warnings };
}

function metadataOf({ metadata, content }: Extraction): Record<string, unknown> {
  const all = { ...metadata };
  const type = String(metadata.content_type);
  if (PRESENTATION.test(type) && metadata.page_count) all.slide_count = metadata.page_count;
  if (WORD_PROCESSOR.test(type)) {
    all.character_count = content.length;
    all.word_count = 0;
    for (const [word] of content.matchAll(/\S+/g)) if (/[\p{L}\p{N}]/u.test(word)) all.word_count++;
  }
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [`metadata_${name}`, value]));
}

/** It has `IMAGE_SHAPE`. */
export function normalizedImage(image: ExtractedImage, hasPolygon: boolean): Record<string, unknown> {
  const { data, width, height, original, contentOffset, pageNumber, box } = image;
  return {
    $type: 'file',
    data: asBuffer(data).toString('base64'),
    width,
    height,
    originalWidth: original?.width,
    originalHeight: original?.height,
    rotationFromOriginal: original?.rotation,
    contentOffset,
    pageNumber: box ? pageNumber : 0,
    ...(box && hasPolygon && { boundingPolygon: polygonsOf([box]) }),
  };
}

/** Azure's form: JSON text. */
export function polygonsOf(boxes: readonly Box[]): string {
  return JSON.stringify(boxes.map(cornersOf), (_name, value) =>
    typeof value === 'number' ? +value.toFixed(4) : value,
  );
}
