// What cracking yields for every format. Offsets count UTF-16 units of `content`, and lists ascend by offset.

/** A page, slide or sheet. It runs to the next one's offset. `number` counts from 1; 0 returns to text without pages. */
export interface Page {
  offset: number;
  number: number;
}

/** `offset` is the start of the heading's line; `level` is 1 to 6. */
export interface Heading {
  offset: number;
  level: number;
  text: string;
}

/** A stretch of text in one language (an ISO 639-1 code). It runs to the next one's offset. */
export interface LanguageRun {
  offset: number;
  language: string;
}

export interface DocumentImage {
  /** An encoded image, such as PNG or JPEG. */
  data: Uint8Array;
  width: number;
  height: number;
  /** Where in `content` the image belongs. */
  contentOffset: number;
  /** 0 where the format has no pages. */
  pageNumber: number;
}

export interface CrackedDocument {
  /**
   * Plain text with `\n` line ends and no inline markup. A blank line separates paragraphs.
   * A table row is one line that starts with `| `, its cells separated by ` | `.
   */
  content: string;
  /** The title that the document itself states, never its file name. */
  title?: string;
  /** The language of most of the text, where there is enough text to tell. */
  language?: string;
  languageRuns: LanguageRun[];
  pages: Page[];
  headings: Heading[];
  /** Named as Azure's blob indexer names them, less `metadata_`: `content_type`, `author`, `creation_date`. */
  metadata: Record<string, string | number>;
  images: DocumentImage[];
  /** Whether some of the text may exist only as pixels. Set whether or not images were asked for. */
  needsOcr: boolean;
  /** Parts that could not be read, such as a broken attachment, each with its name and cause. */
  warnings: string[];
}
