import iconv from 'iconv-lite';
import { readWithAnydoc } from '../containers/anydoc.js';
import type { CompoundFile } from '../containers/compound-file.js';
import type { Reading } from '../format.js';

/** The stories of a document's text, in the order of their lengths in the file's header ([MS-DOC] FibRgLw97). */
const STORIES = [
  'body',
  'footnotes',
  'margins',
  'macros',
  'comments',
  'endnotes',
  'textBoxes',
  'marginTextBoxes',
] as const;
type Stories = Partial<Record<(typeof STORIES)[number], string[]>>;

const HEADER = { version: 0x02, flags: 0x0a, storyLengths: 0x4c, pieceTable: 0x1a2 };
const WORD_97 = 0xc1;
const SECOND_TABLE_FLAG = 0x200;
const ONE_BYTE_PIECE_FLAG = 0x4000_0000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Word marks fields with them
const FIELD_INSTRUCTION = /\x13[^\x13-\x15]*[\x14\x15]/g;

export async function read({ file, out }: Reading): Promise<void> {
  const compound = await file.compound();
  out.describe(compound.properties());
  await readWithAnydoc(file.bytes, 'doc', out);
  // The library reads the body and the notes only.
  const { textBoxes = [], comments = [], margins = [], marginTextBoxes = [] } = storiesOf(compound);
  for (const paragraph of [...textBoxes, ...comments]) out.paragraph(paragraph);
  out.margins([...margins, ...marginTextBoxes]);
}

function storiesOf(compound: CompoundFile): Stories {
  const main = compound.stream('WordDocument');
  if (!main || main.readUInt16LE(HEADER.version) < WORD_97) return {};
  const table = compound.stream(main.readUInt16LE(HEADER.flags) & SECOND_TABLE_FLAG ? '1Table' : '0Table');
  if (!table || main.readUInt32LE(HEADER.pieceTable + 4) === 0) return {};
  const text = joinPieces(main, table.subarray(main.readUInt32LE(HEADER.pieceTable)));
  const stories: Stories = {};
  let start = 0;
  STORIES.forEach((story, index) => {
    const end = start + main.readUInt32LE(HEADER.storyLengths + index * 4);
    stories[story] = text.slice(start, end).replace(FIELD_INSTRUCTION, '').replaceAll('\x07', '\r').split('\r');
    start = end;
  });
  return stories;
}

function joinPieces(main: Buffer, pieceTable: Buffer): string {
  let at = 0;
  // Formatting records come first.
  while (pieceTable[at] === 1) at += 3 + pieceTable.readUInt16LE(at + 1);
  const count = (pieceTable.readUInt32LE(at + 1) - 4) / 12;
  const pieces = pieceTable.subarray(at + 5);
  let text = '';
  for (let index = 0; index < count; index++) {
    const length = pieces.readUInt32LE(index * 4 + 4) - pieces.readUInt32LE(index * 4);
    const position = pieces.readUInt32LE((count + 1) * 4 + index * 8 + 2);
    const narrowStart = (position & ~ONE_BYTE_PIECE_FLAG) / 2;
    text +=
      position & ONE_BYTE_PIECE_FLAG
        ? iconv.decode(main.subarray(narrowStart, narrowStart + length), 'cp1252')
        : main.toString('utf16le', position, position + length * 2);
  }
  return text;
}
