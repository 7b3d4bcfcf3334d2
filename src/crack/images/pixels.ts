// Decoding, scaling and JPEG, by Skia. It is native code that reads users' files, so only child processes load it.
import { type Canvas, createCanvas, type Image, ImageData, loadImage } from '@napi-rs/canvas';
import { GristmillError } from '../../definitions/errors.js';
import type { Size } from '../extraction.js';
import { asBuffer } from '../signatures.js';
import { imagesIn } from './pictures.js';

const JPEG_QUALITY = 90;

/** Three bytes a pixel (red, green, blue), upright, on white, and stretched to exactly `fit`. */
export async function decodePixels(bytes: Uint8Array, fit: Size): Promise<Uint8Array> {
  const canvas = onWhite(await decodeImage(bytes), fit);
  const rgba = canvas.getContext('2d').getImageData(0, 0, fit.width, fit.height).data;
  const rgb = new Uint8Array(fit.width * fit.height * 3);
  for (let from = 0, to = 0; to < rgb.length; from++) if ((from & 3) !== 3) rgb[to++] = rgba[from];
  return rgb;
}

/** Turned as its EXIF data says. Of several frames or pages, the first. */
export async function decodeImage(bytes: Uint8Array): Promise<Image> {
  try {
    const [first] = await imagesIn(bytes, 'color');
    if (first) return await loadImage(asBuffer(first().data));
  } catch (error) {
    throw error instanceof GristmillError ? error : new GristmillError('corrupt', 'the image is corrupt');
  }
  throw new GristmillError('unsupported', 'the image is not a JPEG, PNG, GIF, WebP, BMP or TIFF');
}

/** `rgba` has four bytes a pixel, and no gap between rows. */
export function imageOf(rgba: Uint8ClampedArray, { width, height }: Size): Canvas {
  const canvas = createCanvas(width, height);
  canvas.getContext('2d').putImageData(new ImageData(rgba, width, height), 0, 0);
  return canvas;
}

export function encodeJpeg(image: Image | Canvas, size: Size): Promise<Uint8Array> {
  return onWhite(image, size).encode('jpeg', JPEG_QUALITY);
}

/** The largest size of the same proportions within `limit`, but no larger than `size`. */
export function shrunkToFit(size: Size, limit: Size): Size {
  const scale = Math.min(1, limit.width / size.width, limit.height / size.height);
  return { width: Math.max(1, Math.round(size.width * scale)), height: Math.max(1, Math.round(size.height * scale)) };
}

function onWhite(image: Image | Canvas, { width, height }: Size): Canvas {
  const canvas = createCanvas(width, height);
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  // The only setting that averages all the pixels when it shrinks.
  context.imageSmoothingQuality = 'medium';
  context.drawImage(image, 0, 0, width, height);
  return canvas;
}
