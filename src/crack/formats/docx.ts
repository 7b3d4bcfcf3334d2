import { DocumentBuilder } from '../builder.js';
import { readWithAnydoc } from '../containers/anydoc.js';
import { coreProperties, paragraphVisitor, partsOfType, relationshipsOf } from '../containers/ooxml.js';
import { visitPart } from '../containers/xml.js';
import { Flow } from '../flow.js';
import type { Reading } from '../format.js';

export async function read({ file, out }: Reading): Promise<void> {
  const zip = await file.zip();
  out.describe(await coreProperties(zip));
  await readWithAnydoc(file.bytes, 'docx', out);

  const relationships = await relationshipsOf(zip, 'word/document.xml');
  for (const part of partsOfType(relationships, 'comments'))
    await visitPart(zip, part, paragraphVisitor(new Flow(out)));
  const margins = new DocumentBuilder('none');
  for (const part of partsOfType(relationships, 'header', 'footer')) {
    await visitPart(zip, part, paragraphVisitor(new Flow(margins)));
  }
  out.margins((await margins.finish()).content.split('\n'));
}
