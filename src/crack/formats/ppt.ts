// PowerPoint 97-2003 ([MS-PPT]). It is read here because no library tells its slides apart.
import { GristmillError } from '../../definitions/errors.js';
import type { DocumentBuilder } from '../builder.js';
import { needsPassword } from '../failures.js';
import type { Reading } from '../format.js';

const TYPE = {
  slideAtom: 1007,
  slideReference: 1011,
  textHeader: 3999,
  wideText: 4000,
  narrowText: 4008,
  slideList: 4080,
  jpeg: 0xf01d,
  png: 0xf01e,
};
const LIST = { slides: 0, notes: 2 };
const TITLE_TEXT_TYPES = [0, 6];
const ENCRYPTED_TOKEN = 0xf3d1c4df;

interface PptRecord {
  type: number;
  instance: number;
  isContainer: boolean;
  body: Buffer;
}

interface Slide {
  id: number;
  /** The text that the outline holds for the slide, then all of the slide's own records. */
  records: PptRecord[];
}

export async function read({ file, out }: Reading): Promise<void> {
  const compound = await file.compound();
  const [stream, user] = [compound.stream('PowerPoint Document'), compound.stream('Current User')];
  if (!stream || !user || user.length < 20 || compound.stream('Header')) {
    throw new GristmillError('unsupported', 'unsupported version: PowerPoint 95 or older');
  }
  if (user.readUInt32LE(12) === ENCRYPTED_TOKEN) {
    throw needsPassword();
  }
  const lastEdit = user.readUInt32LE(16);
  const objects = currentObjects(stream, lastEdit);
  const document = objects.get(recordAt(stream, lastEdit).body.readUInt32LE(16));
  if (!document) throw new Error('the list of slides is missing');
  const slides = slidesOf(document, LIST.slides, objects);
  const notes = new Map(slidesOf(document, LIST.notes, objects).map(({ id, records }) => [id, records]));
  out.describe({ ...compound.properties(), page_count: slides.length });
  slides.forEach(({ records }, index) => {
    out.page(index + 1);
    writeText(records, out);
    const notesId = records.find(({ type }) => type === TYPE.slideAtom)?.body.readUInt32LE(16);
    writeText((notesId && notes.get(notesId)) || [], out);
  });
  writePictures(compound.stream('Pictures') ?? Buffer.alloc(0), out);
}

function recordAt(bytes: Buffer, at: number): PptRecord {
  const head = bytes.readUInt16LE(at);
  const body = bytes.subarray(at + 8, at + 8 + bytes.readUInt32LE(at + 4));
  return { type: bytes.readUInt16LE(at + 2), instance: head >> 4, isContainer: (head & 15) === 15, body };
}

function* recordsIn(bytes: Buffer): Iterable<PptRecord> {
  for (let at = 0; at + 8 <= bytes.length; at += 8 + bytes.readUInt32LE(at + 4)) yield recordAt(bytes, at);
}

function* atomsIn(record: PptRecord): Iterable<PptRecord> {
  if (!record.isContainer) yield record;
  else for (const child of recordsIn(record.body)) yield* atomsIn(child);
}

/** Each save appends what changed, so the newest edit that lists an object has its current version. */
function currentObjects(stream: Buffer, lastEdit: number): Map<number, PptRecord> {
  const objects = new Map<number, PptRecord>();
  const seen = new Set<number>([0]);
  for (let edit = lastEdit; !seen.has(edit); edit = recordAt(stream, edit).body.readUInt32LE(8)) {
    seen.add(edit);
    const directory = recordAt(stream, recordAt(stream, edit).body.readUInt32LE(12)).body;
    for (let at = 0; at + 4 <= directory.length; ) {
      const entry = directory.readUInt32LE(at);
      const [firstId, count] = [entry & 0xfffff, entry >>> 20];
      at += 4;
      for (let id = firstId; id < firstId + count; id++, at += 4) {
        const offset = directory.readUInt32LE(at);
        if (!objects.has(id) && offset + 8 <= stream.length) objects.set(id, recordAt(stream, offset));
      }
    }
  }
  return objects;
}

function slidesOf(document: PptRecord, kind: number, objects: Map<number, PptRecord>): Slide[] {
  const list = [...recordsIn(document.body)].find(({ type, instance }) => type === TYPE.slideList && instance === kind);
  const slides: (Slide & { own?: PptRecord })[] = [];
  for (const record of list ? recordsIn(list.body) : []) {
    if (record.type !== TYPE.slideReference) slides.at(-1)?.records.push(record);
    else slides.push({ id: record.body.readUInt32LE(12), records: [], own: objects.get(record.body.readUInt32LE(0)) });
  }
  return slides.map(({ id, records, own }) => ({ id, records: own ? [...records, ...atomsIn(own)] : records }));
}

function writeText(records: PptRecord[], out: DocumentBuilder): void {
  let isTitle = false;
  for (const { type, body } of records) {
    if (type === TYPE.textHeader) isTitle = TITLE_TEXT_TYPES.includes(body.readUInt32LE(0));
    if (type !== TYPE.wideText && type !== TYPE.narrowText) continue;
    const text = body.toString(type === TYPE.wideText ? 'utf16le' : 'latin1');
    // A lone asterisk stands for a field, such as the slide's number.
    if (text === '*') continue;
    if (isTitle) out.heading(1, text);
    else for (const paragraph of text.split('\r')) out.paragraph(paragraph);
  }
}

/** Pictures are stored apart from the slides, so they come last and on no page. */
function writePictures(stream: Buffer, out: DocumentBuilder): void {
  for (const { type, instance, body } of recordsIn(stream)) {
    if (type !== TYPE.jpeg && type !== TYPE.png) continue;
    out.endPages();
    // One or two 16-byte ids and a tag come before the image.
    out.picture(() => body.subarray(instance & 1 ? 33 : 17));
  }
}
