import { imageMeta } from 'image-meta';
import type { EncodedImage } from '../builder.js';
import { checkPixels } from '../limits.js';
import { signatureOf } from '../signatures.js';
import type { Tone } from './tiff.js';

const PASSED_ON_UNCHANGED = ['png', 'jpeg', 'gif', 'webp', 'bmp'];

/** Reads the size from the header, without decoding. */
export function measured(data: Uint8Array): EncodedImage {
  const meta = imageMeta(data);
  const [width, height] = [Math.abs(meta.width), Math.abs(meta.height)];
  if (!(width > 0 && height > 0)) throw new Error('the image has no size');
  checkPixels(width, height);
  return { data, width, height };
}

/** A way to get each image of an embedded picture; none for drawings such as EMF and SVG. */
export async function imagesIn(bytes: Uint8Array, tone: Tone): Promise<(() => EncodedImage)[]> {
  const signature = signatureOf(bytes) ?? '';
  if (signature === 'tiff') return (await import('./tiff.js')).tiffPages(bytes, tone);
  return PASSED_ON_UNCHANGED.includes(signature) ? [() => measured(bytes)] : [];
}
