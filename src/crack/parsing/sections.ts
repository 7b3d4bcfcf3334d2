// Text divided by its headings, for the markdown parsing mode and the layout skill alike.

export const HEADER_DEPTHS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'] as const;
export type HeaderDepth = (typeof HEADER_DEPTHS)[number];

export interface SectionHeading {
  level: number;
  name: string;
}

export interface Section extends SectionHeading {
  /** The text from the heading to the next one. What precedes all headings has level 0. */
  content: string;
  /** The heading in force at each level, by `h1`, `h2` and so on; empty where there is none. */
  headers: Record<string, string>;
  /** It has only subsections, which carry its heading, or it is the nothing before the first heading. */
  isBare: boolean;
}

export class SectionSplitter {
  private readonly levels: readonly string[];
  private names: string[] = [];
  private heading: SectionHeading = { level: 0, name: '' };
  private content = '';

  constructor(depth: HeaderDepth = 'h6') {
    this.levels = HEADER_DEPTHS.slice(0, HEADER_DEPTHS.indexOf(depth) + 1);
  }

  /** Whether such a heading starts a section. A deeper one is content. */
  splitsAt(level: number): boolean {
    return level <= this.levels.length;
  }

  add(text: string): void {
    this.content += text;
  }

  forgetContent(): void {
    this.content = '';
  }

  /** Gives the section that `next` ends; without it, the last. */
  split(next: SectionHeading = { level: 0, name: '' }): Section {
    const { heading, names } = this;
    const content = this.content.trimEnd().replace(/^\s*\n/, '');
    const headers = Object.fromEntries(this.levels.map((level, index) => [level, names[index] ?? '']));
    this.names = names.slice(0, next.level - 1);
    this.names[next.level - 1] = next.name;
    this.heading = next;
    this.content = '';
    return { ...heading, content, headers, isBare: !content && (!heading.name || next.level > heading.level) };
  }
}
