import type { Shape } from '../../definitions/shape.js';

/** The members of a normalized image. */
export const IMAGE_SHAPE = {
  data: 'string',
  width: 'number',
  height: 'number',
  originalWidth: 'number',
  originalHeight: 'number',
  rotationFromOriginal: 'number',
  contentOffset: 'number',
  pageNumber: 'number',
} as const satisfies Shape;
