// The markdown parsing mode: sections of raw Markdown. It goes line by line, since markdown-it needs the whole file.
import type { ParsingSettings } from '../../definitions/indexer.js';
import { failed, MOST_RECORD_CHARACTERS, type Scan, type TextWindow, TOO_LONG } from './scan.js';
import { type Section, type SectionHeading, SectionSplitter } from './sections.js';

const HASHES = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
const UNDERLINE = /^ {0,3}(?:(=+)|--+)[ \t]*$/;
const FENCE = /^\s*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})/;
/** A list item, a quotation, a table row, a tag or indented code, none of which an underline makes a heading. */
const NOT_PROSE = /^(\s{4}|\s*([-*+>|<]|\d+[.)]))/;

/** Takes a file's lines in order, and gives each section as it ends. */
class MarkdownSplitter {
  readonly sections: SectionSplitter;
  /** Matches the line that ends the code, comment or front matter that is open. */
  private closing?: RegExp;
  /** A line that the next may underline. */
  private held?: string;
  private isInParagraph = false;
  private isFrontMatterNext: boolean;

  constructor({ markdownHeaderDepth }: ParsingSettings, start: string) {
    this.sections = new SectionSplitter(markdownHeaderDepth);
    this.isFrontMatterNext = /^---[ \t]*\n[\w"'-]+:/.test(start);
  }

  take(line: string): Section | undefined {
    const { held, closing: wasEnclosed } = this;
    const heading = this.headingAt(line);
    const isUnderline = heading !== undefined && !HASHES.test(line);
    const splits = heading !== undefined && this.sections.splitsAt(heading.level);
    if (held !== undefined && !(splits && isUnderline)) this.sections.add(`${held}\n`);
    const isProse = !heading && !wasEnclosed && !this.closing && line.trim() !== '';
    this.held = isProse && !this.isInParagraph && !NOT_PROSE.test(line) ? line : undefined;
    this.isInParagraph = isProse;
    if (splits) return this.sections.split(heading);
    if (this.held === undefined) this.sections.add(`${line}\n`);
    return undefined;
  }

  end(): Section {
    this.sections.add(this.held ?? '');
    return this.sections.split();
  }

  private headingAt(line: string): SectionHeading | undefined {
    if (this.closing) {
      if (this.closing.test(line)) this.closing = undefined;
      return undefined;
    }
    const hashes = HASHES.exec(line);
    if (hashes) return { level: hashes[1].length, name: withoutClosingHashes(line.slice(hashes[0].length).trim()) };
    const underline = UNDERLINE.exec(line);
    if (underline && this.held !== undefined) return { level: underline[1] ? 1 : 2, name: this.held.trim() };
    const fence = FENCE.exec(line)?.[1];
    if (fence) this.closing = new RegExp(`^\\s*${fence[0]}{${fence.length},}\\s*$`);
    else if (/^ {0,3}<!--/.test(line) && !line.includes('-->')) this.closing = /-->/;
    else if (this.isFrontMatterNext) this.closing = /^(---|\.\.\.)\s*$/;
    this.isFrontMatterNext = false;
    return undefined;
  }
}

function withoutClosingHashes(name: string): string {
  return name.replace(/(^|[ \t])#+$/, '').trimEnd();
}

export function* markdownDocuments(window: TextWindow, settings: ParsingSettings): Scan {
  const splitter = new MarkdownSplitter(settings, yield* window.lookAhead(200));
  let [ordinal, firstLine, length] = [0, 1, 0];
  for (let isEnd = false; !isEnd; ) {
    const number = window.line;
    const line = yield* window.takeLine();
    isEnd = line === undefined;
    length += line === null ? Number.POSITIVE_INFINITY : (line?.length ?? 0) + 1;
    const isTooLong = length > MOST_RECORD_CHARACTERS;
    const section = isEnd ? splitter.end() : splitter.take(line ?? '');
    if (!section) {
      if (isTooLong) splitter.sections.forgetContent();
      continue;
    }
    const place = `the section on line ${firstLine}`;
    if (isTooLong || !section.isBare) {
      const values = { content: section.content, sections: section.headers, ordinal_position: ++ordinal };
      yield isTooLong ? failed(place, TOO_LONG) : { values, place };
    }
    [firstLine, length] = [number, 0];
  }
}

interface NestedSection {
  header_level: string;
  header_name: string;
  content: string;
  ordinal_position: number;
  sections: NestedSection[];
}

/** The `oneToOne` submode. `text` has `\n` line ends. */
export function nestedSections(text: string, settings: ParsingSettings): NestedSection[] {
  const splitter = new MarkdownSplitter(settings, text);
  const found = [...text.split('\n').flatMap((line) => splitter.take(line) ?? []), splitter.end()];
  const top: NestedSection[] = [];
  const open: { level: number; sections: NestedSection[] }[] = [];
  for (const [index, { level, name, content }] of found.filter((one) => one.level > 0 || one.content).entries()) {
    while (open.length > 0 && open[open.length - 1].level >= level) open.pop();
    const sections: NestedSection[] = [];
    const header = { header_level: level > 0 ? `h${level}` : '', header_name: name };
    (open.at(-1)?.sections ?? top).push({ ...header, content, ordinal_position: index + 1, sections });
    if (level > 0) open.push({ level, sections });
  }
  return top;
}
