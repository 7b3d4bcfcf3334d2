import type { CrackedDocument, DocumentImage, Heading, Page } from '../definitions/document.js';
import { messageOf } from '../definitions/errors.js';
import type { ImageMode } from './cracker.js';
import type { ExtractedImage, Extraction, LocatedLine } from './extraction.js';
import type { Tone } from './images/tiff.js';
import { checkTextLength, LIMITS } from './limits.js';

export type EncodedImage = Omit<ExtractedImage, keyof Place>;
export type PictureLoader = () => Uint8Array | Promise<Uint8Array>;
export type Properties = Record<string, string | number | Date | undefined>;
type Place = Pick<DocumentImage, 'contentOffset' | 'pageNumber'>;

/** Terminal colour codes, control characters, soft hyphens, byte order marks and non-characters. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const INVISIBLE = /\x1b\[[\d;]*[mK]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ufeff\ufffe\uffff]/g;
const LINE_END = /\r\n?|[\v\f\x85\u2028\u2029]/g;

function clean(text: string): string {
  return text.replace(LINE_END, '\n').replace(INVISIBLE, '');
}

function oneLine(text: string): string {
  return clean(text).replace(/\s+/g, ' ').trim();
}

/** Lays out what a reader finds as `CrackedDocument` prescribes, so that every format looks alike. */
export class DocumentBuilder {
  private content = '';
  /** What was written last; `break` if nothing was since the last blank line. */
  private last: 'break' | 'paragraph' | 'item' | 'row' = 'break';
  private hasBodyText = false;
  private needsOcr = false;
  private readonly pages: Page[] = [];
  private readonly headings: Heading[] = [];
  private readonly images: ExtractedImage[] = [];
  private readonly paragraphs: NonNullable<Extraction['paragraphs']> = [];
  private lastLength = 0;
  private readonly pictures: (Place & { load: PictureLoader })[] = [];
  private readonly metadata: CrackedDocument['metadata'] = {};
  private readonly warnings: string[] = [];

  constructor(readonly imageMode: ImageMode) {}

  get tone(): Tone {
    return this.imageMode === 'all' ? 'color' : 'gray';
  }

  /** The first value given for a property stays. Blank values and invalid dates are left out. */
  describe(properties: Properties): void {
    for (const [name, given] of Object.entries(properties)) {
      const value = given instanceof Date ? given.toJSON() : typeof given === 'string' ? oneLine(given) : given;
      if (value) this.metadata[name] ??= value;
    }
  }

  warn(message: string): void {
    this.warnings.push(message);
  }

  /** Keeps line breaks and indentation. */
  paragraph(text: string): void {
    this.write(
      'paragraph',
      clean(text)
        .replace(/^\s*\n/, '')
        .trimEnd(),
    );
  }

  /** A line of a list or record, with no blank line between it and its like. */
  item(text: string): void {
    this.write('item', clean(text).trimEnd());
  }

  heading(level: number, given: string): void {
    const text = oneLine(given);
    this.write('paragraph', text);
    if (!text) return;
    this.headings.push({ offset: this.content.length - text.length, level: Math.min(Math.max(level, 1), 6), text });
  }

  row(given: readonly string[]): void {
    const cells = given.map(oneLine);
    while (cells.at(-1) === '') cells.pop();
    if (cells.length > 0) this.write('row', `| ${cells.join(' | ')}`);
  }

  /** Says where on its page the text that was written last stands. */
  locate(lines: LocatedLine[]): void {
    const { content, lastLength: length } = this;
    if (length > 0) this.paragraphs.push({ offset: content.length - length, length, lines });
  }

  /** Ends a table, list or record. */
  endGroup(): void {
    if (this.last !== 'break') this.last = 'paragraph';
  }

  /** Page headers and footers, each once. They do not count as text when `finish` decides about OCR. */
  margins(texts: Iterable<string>): void {
    const { hasBodyText } = this;
    for (const text of new Set([...texts].map(oneLine))) if (/\p{L}/u.test(text)) this.paragraph(text);
    this.hasBodyText = hasBodyText;
  }

  /** Every page gets an offset of its own, even an empty one, so that text from OCR can be put into it. */
  page(number: number): void {
    if (this.last !== 'break' || this.pages.at(-1)?.offset === this.content.length) this.content += '\n\n';
    this.last = 'break';
    this.pages.push({ offset: this.content.length, number });
  }

  /** An image whose text is nowhere else. `render` is called only if images were asked for. */
  scan(render: () => EncodedImage): void {
    this.needsOcr = true;
    if (this.imageMode !== 'none' && !this.isFull) this.image(render());
  }

  image(image: EncodedImage): void {
    this.images.push({ ...image, ...this.place() });
  }

  /** An illustration, which is loaded only if all images were asked for or the document has no text. */
  picture(load: PictureLoader): void {
    this.pictures.push({ load, ...this.place() });
  }

  /** Adds an attachment or archive member under its name, with its own page numbers. */
  append(name: string, member: Extraction): void {
    this.endPages();
    this.heading(1, name);
    this.content += '\n\n';
    const start = this.content.length;
    this.last = 'break';
    this.write('paragraph', member.content);
    for (const page of member.pages) this.pages.push({ ...page, offset: start + page.offset });
    for (const { offset, level, text } of member.headings) {
      this.headings.push({ offset: start + offset, level: Math.min(level + 1, 6), text });
    }
    for (const image of member.images) this.images.push({ ...image, contentOffset: start + image.contentOffset });
    for (const one of member.paragraphs ?? []) this.paragraphs.push({ ...one, offset: start + one.offset });
    for (const warning of member.warnings) this.warn(`${name}: ${warning}`);
    this.needsOcr ||= member.needsOcr;
    // The next member starts after a gap, so that an image at this one's end is not taken for the next one's.
    this.last = 'paragraph';
  }

  /** What follows is on no page. */
  endPages(): void {
    if (this.pages.at(-1)?.number) this.page(0);
  }

  async finish(): Promise<Extraction> {
    if (this.imageMode === 'all' || !this.hasBodyText) await this.loadPictures();
    const { content, pages, headings, metadata, needsOcr, warnings } = this;
    const images = this.images.sort((a, b) => a.contentOffset - b.contentOffset);
    const title = metadata.title === undefined ? {} : { title: String(metadata.title) };
    const located = this.paragraphs.length > 0 ? { paragraphs: this.paragraphs } : {};
    return { content, ...title, ...located, languageRuns: [], pages, headings, metadata, images, needsOcr, warnings };
  }

  private get isFull(): boolean {
    return this.imageMode === 'all' && this.images.length > LIMITS.images;
  }

  private async loadPictures(): Promise<void> {
    if (this.pictures.length === 0) return;
    const { imagesIn } = await import('./images/pictures.js');
    for (const { load, ...place } of this.pictures) {
      try {
        for (const render of await imagesIn(await load(), this.tone)) {
          this.needsOcr ||= !this.hasBodyText;
          if (this.imageMode === 'none' || this.isFull) return;
          this.images.push({ ...render(), ...place });
        }
      } catch (error) {
        this.warn(`a picture could not be read: ${messageOf(error)}`);
      }
    }
  }

  private place(): Place {
    return { contentOffset: this.content.length, pageNumber: this.pages.at(-1)?.number ?? 0 };
  }

  private write(kind: 'paragraph' | 'item' | 'row', text: string): void {
    this.lastLength = text.length;
    if (!text) return;
    checkTextLength(this.content.length + text.length);
    const separator = this.last === 'break' ? '' : this.last === kind && kind !== 'paragraph' ? '\n' : '\n\n';
    this.content += separator + text;
    this.last = kind;
    this.hasBodyText = true;
  }
}
