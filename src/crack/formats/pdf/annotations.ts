import { pdfium, stringFrom } from './pdfium.js';

const SUBTYPE = { link: 2, popup: 16, formField: 20 };

/** Comments and what was typed into a form, none of which is part of the page's text. */
export function annotationsOf(page: number): string[] {
  const texts: string[] = [];
  for (let index = 0, count = pdfium.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page, index);
    const value = (key: string) =>
      stringFrom((pointer, size) => pdfium.FPDFAnnot_GetStringValue(annotation, key, pointer, size));
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation);
    if (subtype === SUBTYPE.formField) {
      const entered = value('V').trim();
      if (entered && entered !== 'Off') texts.push([value('TU') || value('T'), entered].filter(Boolean).join(': '));
    } else if (subtype !== SUBTYPE.link && subtype !== SUBTYPE.popup) texts.push(value('Contents'));
    pdfium.FPDFPage_CloseAnnot(annotation);
  }
  return texts;
}
