import type { Reading } from '../format.js';
import { measured } from '../images/pictures.js';

export async function read({ file, out }: Reading): Promise<void> {
  const image = measured(file.bytes);
  out.describe({ width: image.width, height: image.height });
  out.scan(() => image);
}
