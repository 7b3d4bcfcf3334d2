import type { Heading, Page } from '../../definitions/document.js';

export interface Outline {
  content: string;
  pages: Page[];
  headings: Heading[];
}

/** Headings and the text under them, up to the next heading or the end of the page. */
export interface Section {
  start: number;
  /** Where the headings end; `start` if there are none. */
  bodyStart: number;
  end: number;
  /** The headings above the body, outermost first. */
  path: string[];
}

export interface PageSections {
  number: number | null;
  sections: Section[];
}

const NOT_SPACE = /\S/;

/** Divides the whole content into pages, and those into sections. */
export function* sectionsByPage({ content, pages, headings }: Outline): Iterable<PageSections> {
  let open: Heading[] = [];
  let path: string[] = [];
  let nextHeading = 0;
  for (const [index, page] of [{ offset: 0, number: 0 }, ...pages].entries()) {
    const end = pages[index]?.offset ?? content.length;
    let section: Section = { start: page.offset, bodyStart: page.offset, end, path };
    const sections = [section];
    for (; nextHeading < headings.length && headings[nextHeading].offset < end; nextHeading++) {
      const heading = headings[nextHeading];
      // A heading with no text of its own stays with the next one.
      if (NOT_SPACE.test(content.slice(section.bodyStart, heading.offset))) {
        section.end = heading.offset;
        section = { start: heading.offset, bodyStart: heading.offset, end, path };
        sections.push(section);
      }
      open = [...open.filter(({ level }) => level < heading.level), heading];
      path = open.map(({ text }) => text);
      section.path = path;
      section.bodyStart = endOfLine(content, heading.offset, Math.min(end, headings[nextHeading + 1]?.offset ?? end));
    }
    yield { number: page.number || null, sections };
  }
}

function endOfLine(content: string, start: number, limit: number): number {
  const length = content.slice(start, limit).indexOf('\n');
  return length < 0 ? limit : start + length;
}
