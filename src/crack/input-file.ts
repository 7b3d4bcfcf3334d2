import { once } from '../definitions/once.js';
import type { CompoundFile } from './containers/compound-file.js';
import type { ZipArchive } from './containers/zip-archive.js';
import type { EncodingChoice } from './decode.js';
import type { ExtractionOptions } from './extraction.js';
import type { ExpansionBudget } from './limits.js';
import { asBuffer } from './signatures.js';

const loadDecoder = once(() => import('./decode.js'));
const loadZip = once(() => import('./containers/zip-archive.js'));

/** A file's bytes, and views of them that are made once for both identification and reading. */
export class InputFile {
  readonly bytes: Buffer;
  /** Set once the file has been read as text. */
  choice?: EncodingChoice;
  private decoded?: Promise<string>;
  private archive?: Promise<ZipArchive>;
  private compoundFile?: Promise<CompoundFile>;

  constructor(
    readonly name: string,
    bytes: Uint8Array,
    readonly budget: ExpansionBudget,
    private readonly options?: ExtractionOptions,
  ) {
    this.bytes = asBuffer(bytes);
  }

  text(): Promise<string> {
    this.decoded ??= loadDecoder().then(({ chooseEncoding, decodeText }) => {
      this.choice = chooseEncoding(this.bytes, this.options?.encoding);
      return decodeText(this.bytes, this.choice.encoding);
    });
    return this.decoded;
  }

  zip(): Promise<ZipArchive> {
    this.archive ??= loadZip().then(({ ZipArchive }) => ZipArchive.open(this.bytes, this.budget));
    return this.archive;
  }

  compound(): Promise<CompoundFile> {
    this.compoundFile ??= import('./containers/compound-file.js').then(
      ({ CompoundFile }) => new CompoundFile(this.bytes),
    );
    return this.compoundFile;
  }
}
