import CFB from 'cfb';
import iconv from 'iconv-lite';
import type { Properties } from '../builder.js';

const PROPERTY_NAMES: Record<number, string> = {
  1: 'codepage',
  2: 'title',
  3: 'subject',
  4: 'author',
  5: 'keywords',
  12: 'creation_date',
  13: 'last_modified',
};
const TYPE = { short: 2, string: 30, wideString: 31, time: 64 };
const MS_FROM_1601_TO_1970 = 11_644_473_600_000;

/** The container of Office 97-2003 and Outlook files ([MS-CFB]). */
export class CompoundFile {
  private readonly container: CFB.CFB$Container;

  constructor(bytes: Buffer) {
    this.container = CFB.parse(bytes);
  }

  /** A stream at the top level. Those of embedded objects lie deeper. */
  stream(name: string): Buffer | undefined {
    const content = CFB.find(this.container, `/${name}`)?.content;
    return content && (Buffer.isBuffer(content) ? content : Buffer.from(content));
  }

  /** The summary information ([MS-OLEPS]). Damage to it is no reason to lose the text, so it then yields nothing. */
  properties(): Properties {
    const stream = this.stream('\x05SummaryInformation');
    try {
      return stream ? readPropertySet(stream.subarray(stream.readUInt32LE(44))) : {};
    } catch {
      return {};
    }
  }
}

function readPropertySet(set: Buffer): Properties {
  const values = new Map<string, Buffer>();
  for (let index = 0; index < set.readUInt32LE(4); index++) {
    const name = PROPERTY_NAMES[set.readUInt32LE(8 + index * 8)];
    if (name) values.set(name, set.subarray(set.readUInt32LE(12 + index * 8)));
  }
  const encoding = encodingOfCodepage(values.get('codepage')?.readUInt16LE(4));
  const properties: Properties = {};
  for (const [name, value] of values) {
    const [type, length] = [value.readUInt16LE(0), value.readUInt32LE(4)];
    if (/_(date|modified)$/.test(name) && type !== TYPE.time) continue;
    if (type === TYPE.string) properties[name] = iconv.decode(value.subarray(8, 8 + length), encoding);
    if (type === TYPE.wideString) properties[name] = value.toString('utf16le', 8, 8 + length * 2);
    if (type === TYPE.time && value.readBigUInt64LE(4) > 0n) {
      properties[name] = new Date(Number(value.readBigUInt64LE(4) / 10_000n) - MS_FROM_1601_TO_1970);
    }
  }
  return properties;
}

const NAMED_CODEPAGES: Record<number, string> = { 1200: 'utf16le', 10000: 'macintosh', 65001: 'utf8' };

export function encodingOfCodepage(codepage: number = 1252): string {
  const name = NAMED_CODEPAGES[codepage] ?? `cp${codepage}`;
  return iconv.encodingExists(name) ? name : 'cp1252';
}
