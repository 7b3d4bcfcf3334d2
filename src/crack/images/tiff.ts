import UTIF, { type IFD } from 'utif2';
import { GristmillError } from '../../definitions/errors.js';
import type { EncodedImage } from '../builder.js';
import { checkPixels } from '../limits.js';
import { encodePage, encodeRgb } from './png.js';

/** `gray` is small, and enough for OCR. */
export type Tone = 'gray' | 'color';

const TAG = {
  kind: 't254',
  width: 't256',
  height: 't257',
  compression: 't259',
  bitsPerSample: 't258',
  colorSpace: 't262',
  xResolution: 't282',
  yResolution: 't283',
};
const THUMBNAIL_FLAG = 1;
const CMYK = 5;
/** None, the fax codings, LZW, JPEG, Deflate and PackBits. The library leaves any other a black page. */
const COMPRESSIONS = [1, 2, 3, 4, 5, 6, 7, 8, 32773, 32946];

/** A way to render each page. The OCR engine reads only a TIFF's first page, and not all compressions. */
export function tiffPages(bytes: Uint8Array, tone: Tone): (() => EncodedImage)[] {
  const { buffer } = new Uint8Array(bytes);
  const pages = UTIF.decode(buffer).filter(
    (page) => tag(page, TAG.width) > 0 && !(tag(page, TAG.kind) & THUMBNAIL_FLAG),
  );
  if (pages.length === 0) throw new Error('the TIFF holds no image');
  return pages.map((page) => {
    checkPixels(tag(page, TAG.width), tag(page, TAG.height));
    const compression = tag(page, TAG.compression) || 1;
    if (!COMPRESSIONS.includes(compression)) {
      throw new GristmillError('unsupported', `unsupported TIFF compression ${compression}`);
    }
    // A copy, since decoding stores the pixels on it.
    return () => render(buffer, { ...page }, tone);
  });
}

function tag(page: IFD, name: string): number {
  const value: unknown = (page[name] as unknown[] | undefined)?.[0] ?? 0;
  return Array.isArray(value) ? value[0] / value[1] : Number(value);
}

/** The library's own conversion works only in a browser. */
function cmykToRgba({ data, width, height }: IFD): Uint8Array {
  const rgba = new Uint8Array(width * height * 4).fill(255);
  const step = Math.floor(data.length / (width * height));
  for (let pixel = 0; pixel < width * height; pixel++) {
    const unblackened = 1 - data[pixel * step + 3] / 255;
    for (let ink = 0; ink < 3; ink++) rgba[pixel * 4 + ink] = (255 - data[pixel * step + ink]) * unblackened;
  }
  return rgba;
}

function overWhite(shade: number, opacity: number): number {
  return 255 - ((255 - shade) * opacity) / 255;
}

function render(buffer: ArrayBuffer, page: IFD, tone: Tone): EncodedImage {
  UTIF.decodeImage(buffer, page);
  const rgba = tag(page, TAG.colorSpace) === CMYK ? cmykToRgba(page) : UTIF.toRGBA8(page);
  // A fax in normal mode has half as many rows to the inch as columns.
  const stretch = Math.round(tag(page, TAG.xResolution) / tag(page, TAG.yResolution)) === 2 ? 2 : 1;
  const [width, height] = [page.width, page.height * stretch];
  if (tone === 'color' && tag(page, TAG.bitsPerSample) > 1) {
    return encodeRgb(width, height, (y, row) => {
      for (let to = 0, at = Math.floor(y / stretch) * width * 4; to < row.length; at += 4) {
        for (let ink = 0; ink < 3; ink++) row[to++] = overWhite(rgba[at + ink], rgba[at + 3]);
      }
    });
  }
  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = Math.floor(y / stretch) * width * 4; x < width; x++, at += 4) {
      const shade = (rgba[at] * 77 + rgba[at + 1] * 150 + rgba[at + 2] * 29) >> 8;
      pixels[y * width + x] = overWhite(shade, rgba[at + 3]);
    }
  }
  return encodePage({ pixels, width, height, stride: width });
}
