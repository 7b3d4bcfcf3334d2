// Finds where JSON values start and end in a stream, without parsing them.
import { MORE, MOST_RECORD_CHARACTERS, type Scan, type TextWindow } from '../scan.js';

const [LINE_FEED, SPACE, QUOTE, COMMA, BACKSLASH] = [...'\n ",\\'].map((character) => character.charCodeAt(0));
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [...'[]{}'].map((character) => character.charCodeAt(0));

/** Passes white space and commas, and gives the next character without taking it: '' at the end of the file. */
export function* peek(window: TextWindow): Scan<string> {
  for (;;) {
    for (const { text } = window; window.at < text.length; window.at++) {
      const code = text.charCodeAt(window.at);
      if (code > SPACE && code !== COMMA) return text[window.at];
      if (code === LINE_FEED) window.line++;
    }
    if (window.isLast) return '';
    yield MORE;
  }
}

/** The text of the value that `peek` found, or null if it is too long. One that is cut short ends with the file. */
export function* takeValue(window: TextWindow): Scan<string | null> {
  const finder = new EndFinder();
  let taken: string | null = '';
  for (;;) {
    const start = window.at;
    const isEnded = finder.advance(window);
    if (taken !== null) taken += window.text.slice(start, window.at);
    if (taken && taken.length > MOST_RECORD_CHARACTERS) taken = null;
    if (isEnded || window.isLast) return taken;
    yield MORE;
  }
}

class EndFinder {
  private first = 0;
  private depth = 0;
  private isInString = false;
  private isEscaped = false;
  /** The last character outside strings that is not white space. */
  private previous = 0;

  /** Moves the window to the end of the value, or else of its text. */
  advance(window: TextWindow): boolean {
    const { text } = window;
    let { at } = window;
    let isEnded = false;
    while (at < text.length && !isEnded) {
      if (this.isInString) {
        at = this.passString(text, at);
        isEnded = !this.isInString && this.depth === 0;
        continue;
      }
      const code = text.charCodeAt(at);
      if (this.first === 0) this.first = code;
      else if (this.endsBefore(code)) break;
      at++;
      if (code === LINE_FEED) window.line++;
      if (code > SPACE) this.previous = code;
      if (code === QUOTE) this.isInString = true;
      else if (code === OPEN_OBJECT || code === OPEN_ARRAY) this.depth++;
      else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) isEnded = --this.depth <= 0;
    }
    window.at = at;
    return isEnded || at < text.length;
  }

  private endsBefore(code: number): boolean {
    if (this.depth === 0) return code <= SPACE || code === COMMA || code === CLOSE_ARRAY || code === CLOSE_OBJECT;
    // No member of an object starts with a brace: this object lacks its end, and the next one starts here.
    return code === OPEN_OBJECT && this.previous === COMMA && this.depth === 1 && this.first === OPEN_OBJECT;
  }

  /** A string cannot run over lines, so a stray quote misleads only to the end of its own. */
  private passString(text: string, start: number): number {
    let { isEscaped } = this;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === LINE_FEED || (code === QUOTE && !isEscaped)) {
        this.isInString = this.isEscaped = false;
        if (code === QUOTE) return at + 1;
        this.previous = COMMA;
        return at;
      }
      isEscaped = code === BACKSLASH && !isEscaped;
    }
    this.isEscaped = isEscaped;
    return text.length;
  }
}
