import type { TokenBudget } from '../../definitions/model.js';
import { CUT_FINDERS, splitsSurrogatePair } from './cuts.js';
import { Packer, type Span } from './packer.js';
import { type Outline, type Section, sectionsByPage } from './sections.js';

/** Raise this whenever the same input could give other chunks, so that indexes are rebuilt. */
export const CHUNKER_VERSION: number = 1;

export interface Chunk {
  /** The slice of the content at `offset`, with no white space at either end. */
  text: string;
  offset: number;
  page: number | null;
  /** The headings above the chunk's first text, outermost first. */
  headings: string[];
}

const SECTION_RANK = CUT_FINDERS.length + 1;
/** Text with more characters per token of the window is cut without being counted. If it does fit, it is rejoined. */
const COUNTED_CHARACTERS_PER_TOKEN = 6;

/**
 * Cuts a document into chunks that fit the budget, overlap nowhere, cross no page boundary and leave out only white
 * space. Cuts depend on the text near them alone, so an edit leaves distant chunks as they were.
 */
export function chunkText(document: Outline, budget: TokenBudget): Chunk[] {
  const chunks: Chunk[] = [];
  for (const { number, sections } of sectionsByPage(document)) {
    let section = 0;
    for (const { start, end } of new PageChunker(document.content, budget).chunk(sections)) {
      while (sections[section].end <= start) section++;
      const text = document.content.slice(start, end);
      chunks.push({ text, offset: start, page: number, headings: sections[section].path });
    }
  }
  return chunks;
}

/** Cuts each section at ever worse places until its pieces fit, and has the packer join them again. */
class PageChunker {
  private readonly packer: Packer;
  /** No cut is made up to here, which keeps the current section's headings with their text. */
  private protectedUntil = 0;

  constructor(
    private readonly content: string,
    private readonly budget: TokenBudget,
  ) {
    this.packer = new Packer(content, budget, SECTION_RANK);
  }

  chunk(sections: Section[]): Span[] {
    for (const section of sections) this.addSection(section);
    const chunks = this.packer.finish();
    if (chunks.length < 2) return chunks;
    // The sum is exact only for cuts at white space, so a near miss is counted again.
    const tokens = chunks.reduce((sum, chunk) => sum + chunk.tokens, 0);
    const page = { start: chunks[0].start, end: chunks[chunks.length - 1].end };
    return tokens <= this.budget.maxTokens * 1.1 && this.count(page) <= this.budget.maxTokens ? [page] : chunks;
  }

  private addSection({ start, bodyStart, end }: Section): void {
    const headingsLeaveRoom = this.countIfShort({ start, end: bodyStart }) <= this.budget.maxTokens / 2;
    this.protectedUntil = headingsLeaveRoom ? this.trim(bodyStart, end).start : start;
    this.add(this.trim(start, end), SECTION_RANK, 0);
  }

  /** `rank` is that of the cut before the span; `level` is the first finder that has not seen it. */
  private add(span: Span, rank: number, level: number): void {
    if (span.start === span.end) return;
    const tokens = this.countIfShort(span);
    if (tokens > this.budget.maxTokens) this.split(span, rank, level);
    else this.packer.add({ start: span.start, end: span.end, tokens, rank, wholeSections: level === 0 });
  }

  private split(span: Span, rank: number, level: number): void {
    if (level === CUT_FINDERS.length) {
      this.halve(span, rank);
      return;
    }
    let start = span.start;
    let partRank = rank;
    for (const offset of CUT_FINDERS[level](this.content.slice(span.start, span.end), this.budget.maxTokens)) {
      const cut = span.start + offset;
      if (cut <= start || cut <= this.protectedUntil || cut === span.end) continue;
      this.add(this.trim(start, cut), partRank, level + 1);
      start = cut;
      partRank = CUT_FINDERS.length - level;
    }
    if (start === span.start) this.split(span, rank, level + 1);
    else this.add(this.trim(start, span.end), partRank, level + 1);
  }

  /** The last resort, for characters that cost several tokens each. A single character is never cut. */
  private halve({ start, end }: Span, rank: number): void {
    let middle = start + Math.ceil((end - start) / 2);
    if (splitsSurrogatePair(this.content, middle)) middle += middle - start > 1 ? -1 : 1;
    if (middle >= end) {
      this.packer.add({ start, end, tokens: this.count({ start, end }), rank, wholeSections: false });
      return;
    }
    this.add(this.trim(start, middle), rank, CUT_FINDERS.length);
    this.add(this.trim(middle, end), 0, CUT_FINDERS.length);
  }

  private trim(start: number, end: number): Span {
    const rest = this.content.slice(start, end).trimStart();
    const trimmedStart = end - rest.length;
    return { start: trimmedStart, end: trimmedStart + rest.trimEnd().length };
  }

  private count({ start, end }: Span): number {
    return this.budget.countTokens(this.content.slice(start, end));
  }

  private countIfShort(span: Span): number {
    const short = span.end - span.start <= this.budget.maxTokens * COUNTED_CHARACTERS_PER_TOKEN;
    return short ? this.count(span) : Number.POSITIVE_INFINITY;
  }
}
