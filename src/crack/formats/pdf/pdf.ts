import { once } from '../../../definitions/once.js';
import type { EncodedImage, Properties } from '../../builder.js';
import { DEFAULT_FIT } from '../../extraction.js';
import { needsPassword } from '../../failures.js';
import type { Reading } from '../../format.js';
import { LIMITS } from '../../limits.js';
import { annotationsOf } from './annotations.js';
import { pageBox } from './geometry.js';
import { Layout, type OutlineEntry } from './layout.js';
import { type Line, linesOf } from './lines.js';
import { isScan, renderScan } from './page-images.js';
import { allocate, filledBy, heap, pdfium, release, scratch, stringFrom } from './pdfium.js';

/** The values of `FPDF_GetLastError` for a missing password and an unknown security handler. */
const ENCRYPTION_ERRORS = [4, 5];
/** Titles that programs make up from a file's name. */
const FALSE_TITLE =
  /^(untitled|\(anonymous\)|microsoft (word|powerpoint) - )|\.(docx?|pdf|dvi|indd|pptx?|xlsx?|qxd|tex|rtf|odt|jpe?g|png|tiff?)$/i;
const MOST_OUTLINE_ENTRIES = 20_000;
/** PDFium keeps every stream that it has read until the document is closed, which for a scan is the whole file again. */
const PAGES_PER_OPENING = 50;

const loadPictures = once(() => import('./pictures.js'));

export async function read(reading: Reading): Promise<void> {
  const { bytes } = reading.file;
  const pointer = allocate(bytes.length);
  heap.HEAPU8.set(bytes, pointer);
  let opened: OpenPdf | undefined;
  try {
    opened = openPdf(pointer, bytes.length);
    const pageCount = pdfium.FPDF_GetPageCount(opened.document);
    reading.out.describe({ ...propertiesOf(opened.document), page_count: pageCount });
    const pages: PageContent[] = [];
    let room = LIMITS.images + 1;
    for (let index = 0; index < pageCount; index++) {
      if (index % PAGES_PER_OPENING === PAGES_PER_OPENING - 1 && pages.some((page) => page.images.length > 0)) {
        const previous = opened;
        opened = openPdf(pointer, bytes.length);
        previous.close();
      }
      pages.push(await readPage(opened, index, room, reading));
      room -= pages[index].images.length;
      reading.reportProgress();
    }
    if (pages.every((page) => page.isUnreadable)) throw new Error('no page can be read');
    writePages(pages, outlineOf(opened.document), reading);
    await embedAttachments(opened.document, reading);
  } finally {
    opened?.close();
    release(pointer);
  }
}

interface OpenPdf {
  document: number;
  /** 0 if it has no form. */
  form: number;
  close(): void;
}

interface PageContent {
  lines: Line[];
  annotations: string[];
  images: EncodedImage[];
  isScan?: boolean;
  isUnreadable?: boolean;
}

function openPdf(pointer: number, size: number): OpenPdf {
  const document = pdfium.FPDF_LoadMemDocument(pointer, size, '');
  if (!document) {
    throw ENCRYPTION_ERRORS.includes(pdfium.FPDF_GetLastError())
      ? needsPassword()
      : new Error('the PDF is damaged or cut short');
  }
  const formInfo = pdfium.FPDF_GetFormType(document) && pdfium.PDFiumExt_OpenFormFillInfo();
  const form = formInfo && pdfium.PDFiumExt_InitFormFillEnvironment(document, formInfo);
  function close(): void {
    if (form) pdfium.PDFiumExt_ExitFormFillEnvironment(form);
    if (formInfo) pdfium.PDFiumExt_CloseFormFillInfo(formInfo);
    pdfium.FPDF_CloseDocument(document);
  }
  return { document, form, close };
}

/** `room`: how many more normalized images are wanted. */
async function readPage(
  { document, form }: OpenPdf,
  index: number,
  room: number,
  reading: Reading,
): Promise<PageContent> {
  const { out, options, reportProgress } = reading;
  const page = pdfium.FPDF_LoadPage(document, index);
  if (!page) {
    out.warn(`page ${index + 1} is corrupt`);
    return { lines: [], annotations: [], images: [], isUnreadable: true };
  }
  try {
    const { lines, isGarbled } = linesOf(page, options.locatesText === true);
    const text = { lines, annotations: annotationsOf(page, form) };
    const characters = lines.reduce((sum, line) => sum + line.text.length, 0);
    const needsOcr = isGarbled || isScan(page, characters);
    if (out.imageMode !== 'all') {
      const scans = needsOcr && out.imageMode === 'forOcr' ? [renderScan(page, isGarbled)] : [];
      if (options.locatesText) for (const scan of scans) scan.box = pageBox(page);
      return { ...text, images: scans, isScan: needsOcr };
    }
    if (room <= 0) return { ...text, images: [] };
    const { picturesOf, renderPage } = await loadPictures();
    const { fit = DEFAULT_FIT, rendersPages } = options;
    if (rendersPages || isGarbled) return { ...text, images: [await renderPage(page, fit)] };
    const warn = (message: string): void => out.warn(`page ${index + 1}: ${message}`);
    const images = await picturesOf({ document, page, fit, most: room, warn, reportProgress });
    // Letters drawn as outlines are in no picture.
    return { ...text, images: needsOcr && images.length === 0 ? [await renderPage(page, fit)] : images };
  } finally {
    pdfium.FPDF_ClosePage(page);
  }
}

/** Pages are written only once all are read, since headings and hyphens are judged against the whole text. */
function writePages(pages: PageContent[], outline: OutlineEntry[], { out, options }: Reading): void {
  const layout = new Layout(
    pages.map(({ lines }) => lines),
    outline,
  );
  pages.forEach((page, index) => {
    out.page(index + 1);
    for (const { text, level, lines } of layout.blocksOf(index)) {
      if (level) out.heading(level, text);
      else out.paragraph(text);
      if (options.locatesText) out.locate(lines.flatMap(({ text, box }) => (box ? { text, box } : [])));
    }
    for (const annotation of page.annotations) out.item(annotation);
    if (page.isScan) out.scan(() => page.images[0]);
    else for (const image of page.images) out.image(image);
  });
}

function propertiesOf(document: number): Properties {
  const value = (name: string) => stringFrom((pointer, size) => pdfium.FPDF_GetMetaText(document, name, pointer, size));
  const title = value('Title').trim();
  return {
    title: FALSE_TITLE.test(title) ? undefined : title,
    author: value('Author'),
    subject: value('Subject'),
    keywords: value('Keywords'),
    creation_date: dateOf(value('CreationDate')),
    last_modified: dateOf(value('ModDate')),
  };
}

/** `D:20240131093000+01'00'`, of which all but the year is optional. */
function dateOf(text: string): Date | undefined {
  const match = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/.exec(text);
  if (!match) return undefined;
  const [, year, month = '01', day = '01', hour = '00', minute = '00', second = '00', zone = '+00', zoneMinute = '00'] =
    match;
  return new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone}:${zoneMinute}`);
}

function outlineOf(document: number): OutlineEntry[] {
  const entries: OutlineEntry[] = [];
  // A damaged outline can be a cycle.
  const seen = new Set<number>([0]);
  function visit(parent: number, level: number): void {
    let bookmark = pdfium.FPDFBookmark_GetFirstChild(document, parent);
    while (!seen.has(bookmark) && seen.size < MOST_OUTLINE_ENTRIES) {
      seen.add(bookmark);
      const title = stringFrom((pointer, size) => pdfium.FPDFBookmark_GetTitle(bookmark, pointer, size));
      const pageIndex = pdfium.FPDFDest_GetDestPageIndex(document, pdfium.FPDFBookmark_GetDest(document, bookmark));
      entries.push({ title, level, pageIndex });
      if (level < 6) visit(bookmark, level + 1);
      bookmark = pdfium.FPDFBookmark_GetNextSibling(document, bookmark);
    }
  }
  visit(0, 1);
  return entries;
}

async function embedAttachments(document: number, { file, embed }: Reading): Promise<void> {
  for (let index = 0; index < pdfium.FPDFDoc_GetAttachmentCount(document); index++) {
    const attachment = pdfium.FPDFDoc_GetAttachment(document, index);
    const name = stringFrom((pointer, size) => pdfium.FPDFAttachment_GetName(attachment, pointer, size));
    // Acrobat Distiller attaches its own settings.
    if (name.endsWith('.joboptions')) continue;
    await embed(name, () => {
      if (!pdfium.FPDFAttachment_GetFile(attachment, 0, 0, scratch)) throw new Error('the attachment has no content');
      const size = heap.HEAPU32[scratch >>> 2];
      file.budget.spend(1, size);
      return filledBy(size, (pointer) => pdfium.FPDFAttachment_GetFile(attachment, pointer, size, scratch));
    });
  }
}
