import { Parser } from 'htmlparser2';
import type { DocumentBuilder, Properties } from '../builder.js';
import { Flow } from '../flow.js';
import type { Reading } from '../format.js';

const UNSEEN = new Set('script style template svg iframe noembed noframes select rp xml ix:header'.split(' '));
const BLOCKS = new Set(
  `address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer
  form header hgroup hr legend main nav p pre section summary table textarea`.split(/\s+/),
);
const META_NAMES = ['author', 'description', 'keywords'];
const HEADING = /^h[1-6]$/;
const INLINE_PICTURE = /^data:image\/[\w+.-]+;base64,/i;

export async function read({ file, out }: Reading): Promise<void> {
  out.describe(writeHtml(await file.text(), out));
}

/** Writes the text that a browser would show, and returns the page's properties. */
export function writeHtml(html: string, out: DocumentBuilder): Properties {
  const page = new HtmlPage(new Flow(out));
  new Parser(page, { recognizeSelfClosing: true }).end(html);
  return page.properties();
}

class HtmlPage {
  private readonly meta: Properties = {};
  private title = '';
  private firstHeading = '';
  private inTitle = false;
  private inFirstHeading = false;
  private unseenDepth = 0;
  private preDepth = 0;
  /** For each open list, its next number if it is numbered. */
  private readonly lists: (number | undefined)[] = [];

  constructor(private readonly flow: Flow) {}

  properties(): Properties {
    return { ...this.meta, title: this.title.trim() || this.firstHeading };
  }

  onopentag(name: string, attributes: Record<string, string | undefined>): void {
    const { flow } = this;
    if (this.unseenDepth > 0 || UNSEEN.has(name)) this.unseenDepth++;
    else if (BLOCKS.has(name)) {
      flow.endParagraph();
      if (name === 'pre') this.preDepth++;
    } else if (name === 'td' || name === 'th') flow.startCell();
    else if (name === 'tr') flow.startRow();
    else if (name === 'br') {
      flow.lineBreak();
      if (this.inFirstHeading) this.firstHeading += ' ';
    } else if (name === 'li') flow.startItem(this.nextMarker());
    else if (name === 'ul' || name === 'ol') this.lists.push(name === 'ol' ? Number(attributes.start) || 1 : undefined);
    else if (name === 'img') this.image(attributes.alt, attributes.src);
    else if (name === 'button' || name === 'label') flow.text(' ');
    else if (name === 'title') this.inTitle = true;
    else if (name === 'meta') {
      const property = attributes.name?.toLowerCase() ?? '';
      if (META_NAMES.includes(property)) this.meta[property] ??= attributes.content;
    } else if (HEADING.test(name)) {
      flow.startHeading(Number(name[1]));
      this.inFirstHeading = name === 'h1' && !this.firstHeading.trim();
    }
  }

  ontext(text: string): void {
    if (this.unseenDepth > 0) return;
    if (this.inFirstHeading) this.firstHeading += text;
    if (this.inTitle) this.title += text;
    else if (this.preDepth > 0) this.flow.verbatim(text);
    else this.flow.text(text);
  }

  onclosetag(name: string): void {
    const { flow } = this;
    if (this.unseenDepth > 0) this.unseenDepth--;
    else if (name === 'table') flow.endGroup();
    else if (BLOCKS.has(name)) {
      flow.endParagraph();
      if (name === 'pre') this.preDepth--;
    } else if (name === 'tr') flow.endRow();
    else if (name === 'li') flow.endItem();
    else if (name === 'ul' || name === 'ol') {
      this.lists.pop();
      if (this.lists.length === 0) flow.endGroup();
    } else if (name === 'title') this.inTitle = false;
    else if (HEADING.test(name)) {
      flow.endHeading();
      this.inFirstHeading = false;
    }
  }

  onend(): void {
    this.flow.endParagraph();
  }

  private nextMarker(): string {
    const number = this.lists.at(-1);
    if (number === undefined) return '-';
    this.lists[this.lists.length - 1] = number + 1;
    return `${number}.`;
  }

  private image(alternativeText: string = '', source: string = ''): void {
    if (alternativeText) this.flow.text(` ${alternativeText} `);
    if (INLINE_PICTURE.test(source)) this.flow.picture(() => Buffer.from(source.replace(INLINE_PICTURE, ''), 'base64'));
  }
}
