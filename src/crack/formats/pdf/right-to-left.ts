export const RIGHT_TO_LEFT: RegExp = /[\u05d0-\u06ff]/;

const ALEF_THEN_LAM = /([\u0622\u0623\u0625\u0627])\u0644/g;
const MARK_BEFORE_ITS_LETTER = / ([\u064b-\u0652]+)([\u0621-\u064a])/g;
const LATIN_THEN_ARABIC = /(?<=[A-Za-z])(?=[\u0621-\u064a])/g;

/** PDFium reverses a right-to-left line character by character. This mends what that gets wrong in Arabic script. */
export function inLogicalOrder(line: string, positionOf: (index: number) => number): string {
  return (
    line
      // Lam and alef form one glyph, whose letters were in order before the reversal.
      .replace(ALEF_THEN_LAM, (pair, alef: string, index: number) =>
        positionOf(index) === positionOf(index + 1) ? `\u0644${alef}` : pair,
      )
      .replace(MARK_BEFORE_ITS_LETTER, '$2$1')
      .replace(LATIN_THEN_ARABIC, ' ')
  );
}
