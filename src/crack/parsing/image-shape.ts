import type { Shape } from '../../definitions/shape.js';

/** The members of a normalized image. Only a picture in a PDF has `boundingPolygon`. */
export const IMAGE_SHAPE = {
  $type: 'string',
  data: 'string',
  width: 'number',
  height: 'number',
  originalWidth: 'number',
  originalHeight: 'number',
  rotationFromOriginal: 'number',
  contentOffset: 'number',
  pageNumber: 'number',
  boundingPolygon: 'string',
} as const satisfies Shape;
