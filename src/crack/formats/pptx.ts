import { coreProperties, partsOfType, readDrawing, relationshipsOf } from '../containers/ooxml.js';
import { elementsNamed, prefixed } from '../containers/xml.js';
import { Flow } from '../flow.js';
import type { Reading } from '../format.js';

const PRESENTATION = 'ppt/presentation.xml';

export async function read({ file, out, reportProgress }: Reading): Promise<void> {
  const zip = await file.zip();
  const relationships = await relationshipsOf(zip, PRESENTATION);
  // Sections list slides too, but by number and without a relationship.
  const ids = elementsNamed(await zip.text(PRESENTATION), 'sldId').flatMap((slide) => prefixed(slide, 'id') ?? []);
  out.describe({ ...(await coreProperties(zip)), page_count: ids.length });
  const flow = new Flow(out);
  for (const [index, id] of ids.entries()) {
    out.page(index + 1);
    const slide = relationships.get(id);
    if (!slide) {
      out.warn(`slide ${index + 1} is missing from the file`);
      continue;
    }
    const related = await readDrawing(zip, slide.part, flow);
    for (const notes of partsOfType(related, 'notesSlide')) await readDrawing(zip, notes, flow);
    reportProgress();
  }
}
