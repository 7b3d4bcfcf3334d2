import { pdfium, stringFrom } from './pdfium.js';

const SUBTYPE = { link: 2, popup: 16, formField: 20 };

/** Comments and what was typed into a form, none of which is part of the page's text. */
export function annotationsOf(page: number, form: number): string[] {
  // The buttons of one group all report its value.
  const texts = new Set<string>();
  for (let index = 0, count = pdfium.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page, index);
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation);
    if (subtype === SUBTYPE.formField) texts.add(entryOf(annotation, form));
    else if (subtype !== SUBTYPE.link && subtype !== SUBTYPE.popup) {
      texts.add(stringFrom((pointer, size) => pdfium.FPDFAnnot_GetStringValue(annotation, 'Contents', pointer, size)));
    }
    pdfium.FPDFPage_CloseAnnot(annotation);
  }
  return [...texts];
}

function entryOf(field: number, form: number): string {
  const get = (property: typeof pdfium.FPDFAnnot_GetFormFieldValue) =>
    stringFrom((pointer, size) => property(form, field, pointer, size)).trim();
  const value = get(pdfium.FPDFAnnot_GetFormFieldValue);
  if (!value || value === 'Off') return '';
  const label = get(pdfium.FPDFAnnot_GetFormFieldAlternateName) || get(pdfium.FPDFAnnot_GetFormFieldName);
  return label ? `${label}: ${value}` : value;
}
