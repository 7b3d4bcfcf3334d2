import { GristmillError } from '../definitions/errors.js';

/** Each is set above real use. They apply to a file together with all that it holds. */
export const LIMITS = {
  expandedBytes: 2 ** 30,
  members: 50_000,
  nesting: 8,
  imagePixels: 120_000_000,
  textCharacters: 100_000_000,
  /** Normalized images. Readers give one more than this, to show that some were left out. */
  images: 1000,
} as const;

/** Fails the whole file, where any other failure of an attachment or member is only a warning. */
export class LimitError extends GristmillError {
  constructor(message: string) {
    super('tooLarge', message);
  }
}

/** What one file has unpacked so far. */
export class ExpansionBudget {
  private bytes = 0;
  private members = 0;

  /** Called with declared sizes, before anything is unpacked. */
  spend(members: number, bytes: number): void {
    this.members += members;
    this.bytes += bytes;
    if (this.members > LIMITS.members) {
      throw new LimitError(`the archive holds more than the limit of ${LIMITS.members} files`);
    }
    if (this.bytes > LIMITS.expandedBytes) {
      throw new LimitError(`the archive expands to more than the limit of ${LIMITS.expandedBytes / 2 ** 20} MB`);
    }
  }
}

export function checkPixels(width: number, height: number): void {
  if (width * height <= LIMITS.imagePixels) return;
  const limit = `${LIMITS.imagePixels / 1e6} megapixels`;
  throw new GristmillError('tooLarge', `the image is ${width} by ${height} pixels, above the limit of ${limit}`);
}

export function checkTextLength(characters: number): void {
  if (characters <= LIMITS.textCharacters) return;
  throw new LimitError(`the text is longer than the limit of ${LIMITS.textCharacters / 1e6} million characters`);
}
