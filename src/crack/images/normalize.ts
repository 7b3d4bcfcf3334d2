import { imageMeta } from 'image-meta';
import { messageOf } from '../../definitions/errors.js';
import type { ExtractedImage, Extraction, Size } from '../extraction.js';
import { LIMITS } from '../limits.js';
import { decodeImage, encodeJpeg, shrunkToFit } from './pixels.js';

/** The counter-clockwise turn that each EXIF orientation asks for, after any mirroring. */
const ROTATIONS: Record<number, number> = { 3: 180, 4: 180, 5: 90, 6: 270, 7: 270, 8: 90 };

/** Makes each image an upright JPEG within `fit`. One that cannot be decoded becomes a warning. */
export async function normalizeImages(document: Extraction, fit: Size, reportProgress: () => void): Promise<void> {
  const found = document.images.splice(0);
  if (found.length > LIMITS.images) {
    document.warnings.push(`the file has more than ${LIMITS.images} images, and the rest were left out`);
  }
  for (const image of found.slice(0, LIMITS.images)) {
    try {
      document.images.push(image.original ? image : await normalized(image, fit));
    } catch (error) {
      // An image file has nothing else.
      if (String(document.metadata.content_type).startsWith('image/')) throw error;
      document.warnings.push(`a picture could not be read: ${messageOf(error)}`);
    }
    reportProgress();
  }
}

async function normalized(image: ExtractedImage, fit: Size): Promise<ExtractedImage> {
  const upright = await decodeImage(image.data);
  const size = shrunkToFit(upright, fit);
  const rotation = ROTATIONS[imageMeta(image.data).orientation ?? 1] ?? 0;
  const original = { width: image.width, height: image.height, rotation };
  return { ...image, ...size, data: await encodeJpeg(upright, size), original };
}
