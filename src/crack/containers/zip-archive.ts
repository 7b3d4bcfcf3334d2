import { crc32, inflateRawSync } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { GristmillError } from '../../definitions/errors.js';
import { needsPassword } from '../failures.js';
import type { ExpansionBudget } from '../limits.js';

const STORED = 0;
const DEFLATED = 8;
const UTF8_NAME_FLAG = 0x800;

interface Member {
  name: string;
  entry: Entry;
}

/** A ZIP file in memory. No member can expand beyond its declared size, which `open` charges to the budget. */
export class ZipArchive {
  /** Office packages refer to their parts without regard to case. */
  private readonly byLowerCaseName: Map<string, Member>;

  private constructor(
    private readonly bytes: Buffer,
    private readonly zip: ZipFile,
    private readonly members: Map<string, Member>,
  ) {
    this.byLowerCaseName = new Map([...members].map(([name, member]) => [name.toLowerCase(), member]));
  }

  static async open(bytes: Buffer, budget: ExpansionBudget): Promise<ZipArchive> {
    // Names are never used as paths, so those that yauzl would refuse, such as absolute ones, do no harm.
    const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false });
    budget.spend(zip.entryCount, 0);
    const members = new Map<string, Member>();
    for await (const entry of zip.eachEntry()) {
      budget.spend(0, entry.uncompressedSize);
      // macOS and Linux write UTF-8 names without setting the flag that says so.
      const flags = entry.generalPurposeBitFlag | (entry.versionMadeBy >> 8 === 0 ? 0 : UTF8_NAME_FLAG);
      const name = yauzl.getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false);
      if (!name.endsWith('/')) members.set(name, { name, entry });
    }
    return new ZipArchive(bytes, zip, members);
  }

  names(): string[] {
    return [...this.members.keys()];
  }

  has(name: string): boolean {
    return this.byLowerCaseName.has(name.toLowerCase());
  }

  async read(name: string): Promise<Buffer> {
    const entry = this.entry(name);
    const { fileDataStart } = await this.zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const stored = this.bytes.subarray(fileDataStart, fileDataStart + entry.compressedSize);
    // Several times faster than a stream for the small parts that most packages are made of.
    const data =
      entry.compressionMethod === STORED
        ? stored
        : inflateRawSync(stored, { maxOutputLength: entry.uncompressedSize || 1 });
    if (crc32(data) !== entry.crc32) throw new Error(`wrong checksum of ${name}`);
    return data;
  }

  /** A part of a package, which is UTF-8; empty if there is none. */
  async text(name: string): Promise<string> {
    return this.has(name) ? (await this.read(name)).toString() : '';
  }

  /** The same in pieces, so that a sheet of a million rows is never in memory whole. */
  async *textPieces(name: string): AsyncIterable<string> {
    const entry = this.entry(name);
    if (entry.uncompressedSize < 2 ** 20) yield await this.text(name);
    else yield* (await this.zip.openReadStreamPromise(entry)).setEncoding('utf8');
  }

  private entry(name: string): Entry {
    const entry = (this.members.get(name) ?? this.byLowerCaseName.get(name.toLowerCase()))?.entry;
    if (!entry) throw new Error(`the part ${name} is missing`);
    if (entry.isEncrypted()) throw needsPassword();
    if (entry.compressionMethod !== STORED && entry.compressionMethod !== DEFLATED) {
      throw new GristmillError('unsupported', `unsupported ZIP compression method ${entry.compressionMethod}`);
    }
    return entry;
  }
}
