import type { Reading } from '../format.js';
import { tiffPages } from '../images/tiff.js';

export async function read({ file, out, reportProgress }: Reading): Promise<void> {
  const pages = tiffPages(file.bytes, out.tone);
  out.describe({ page_count: pages.length });
  pages.forEach((render, index) => {
    out.page(index + 1);
    out.scan(render);
    reportProgress();
  });
}
