import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../../definitions/digest.js';
import { isRecord, type TreeNode } from '../../../enrich/tree.js';
import { shortHash } from '../names.js';

const IMAGES = 'normalized_images';
const JPEG_START = '/9j/';

export interface Image {
  /** A JPEG, in base64. */
  data: string;
}

/** A normalized image, or a JPEG from a custom skill. Other files, such as `file_data`, have `data` too. */
export function isImage(value: unknown): value is Image {
  if (!isRecord(value) || typeof value.data !== 'string') return false;
  return typeof value.width === 'number' || value.data.startsWith(JPEG_START);
}

/**
 * Azure's name for an image of `/document/normalized_images`, and a name by content for any other. It goes by the
 * value, so that it is the same wherever a skill has copied the image to.
 */
export function imageNameOf(image: Image, tree: TreeNode): string {
  const images = tree.child(IMAGES, () => {})?.value;
  const position = Array.isArray(images)
    ? images.findIndex((other) => other?.data === image.data && isDeepStrictEqual(other, image))
    : -1;
  return position >= 0 ? `${IMAGES}_${position}.jpg` : `image_${shortHash(digestOf(image.data))}.jpg`;
}
