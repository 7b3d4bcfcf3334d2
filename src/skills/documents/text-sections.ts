// The layout skill's `text` format: chunks that stay within a page.
import { type Box, boxAround, cornersOf } from '../../crack/extraction.js';
import { type PageSettings, splitPages } from '../utility/pages.js';
import type { Block } from './blocks.js';

const GAP = '\n\n';

export interface TextSection {
  content: string;
  pageNumber: number;
  /** Around the lines that it has of each paragraph. */
  boxes: Box[];
}

export function textSections(blocks: readonly Block[], settings: PageSettings): TextSection[] {
  const pages: Block[][] = [];
  for (const [index, block] of blocks.entries()) {
    if (block.pageNumber === blocks[index - 1]?.pageNumber) pages[pages.length - 1].push(block);
    else pages.push([block]);
  }
  return pages.flatMap((page) => sectionsOfPage(page, settings));
}

function sectionsOfPage(blocks: readonly Block[], settings: PageSettings): TextSection[] {
  const text = blocks.map((block) => block.text).join(GAP);
  let [first, firstOffset] = [0, 0];
  return splitPages(text, settings).map((span) => {
    const untrimmed = text.slice(span.start, span.end);
    const content = untrimmed.trim();
    const start = span.end - untrimmed.trimStart().length;
    const end = start + content.length;
    while (firstOffset + blocks[first].text.length < start) firstOffset += blocks[first++].text.length + GAP.length;
    const boxes: Box[] = [];
    for (let index = first, offset = firstOffset; offset < end; offset += blocks[index++].text.length + GAP.length) {
      const corners = linesWithin(blocks[index], start - offset, end - offset).flatMap(({ box }) => cornersOf(box));
      if (corners.length > 0) boxes.push(boxAround(corners));
    }
    return { content, pageNumber: blocks[0].pageNumber, boxes };
  });
}

function linesWithin({ text, lines }: Block, start: number, end: number): Block['lines'] {
  return lines.filter(({ offset }, index) => offset < end && (lines[index + 1]?.offset ?? text.length) > start);
}
