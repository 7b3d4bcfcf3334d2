import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';
import { encodingFor } from '../decode.js';
import { isText } from '../detect.js';
import { withUnixLineEnds } from '../line-ends.js';
import { asBuffer } from '../signatures.js';

const PIECE_BYTES = 2 ** 16;
/** How far to look, from the first byte that is not ASCII, for more of them. */
const MOST_LOOKAHEAD_BYTES = 2 ** 22;
/** This much of lines that are not ASCII tells their encoding. */
const ENOUGH_EVIDENCE_BYTES = 2 ** 14;

export interface DecodingOptions {
  /** Default: detected. */
  encoding?: string;
  warn(message: string): void;
}

/** Text in pieces of modest size, with `\n` line ends. */
export async function* decodeStream(
  pieces: AsyncIterable<Uint8Array>,
  options: DecodingOptions,
): AsyncGenerator<string> {
  let held = '';
  for await (const decoded of decoding(cutSmall(pieces), options)) {
    const text = held + decoded;
    held = text.endsWith('\r') ? '\r' : '';
    yield withUnixLineEnds(held ? text.slice(0, -1) : text);
  }
  yield withUnixLineEnds(held);
}

async function* cutSmall(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length; at += PIECE_BYTES) yield asBuffer(piece.subarray(at, at + PIECE_BYTES));
  }
}

/** ASCII reads the same in all the encodings, so the choice is put off until another byte comes, however late. */
async function* decoding(pieces: AsyncIterable<Buffer>, { encoding, warn }: DecodingOptions): AsyncGenerator<string> {
  let decoder: ReturnType<typeof iconv.getDecoder> | undefined;
  const waiting: Buffer[] = [];
  let [waitingBytes, evidenceBytes] = [0, 0];

  function decodeWaiting(isWhole: boolean): string {
    const bytes = Buffer.concat(waiting.splice(0));
    const chosen = encodingFor(evidenceIn(bytes, isWhole), encoding);
    if (!encoding && !isWhole && evidenceBytes < ENOUGH_EVIDENCE_BYTES && !/^utf/i.test(chosen)) {
      warn(`the file is not UTF-8, and a few characters suggest ${chosen}. If that is wrong, set "encoding"`);
    }
    decoder = iconv.getDecoder(chosen);
    return decoder.write(bytes);
  }

  for await (const piece of pieces) {
    if (decoder) yield decoder.write(piece);
    else if (waiting.length === 0 && !encoding && isAscii(piece) && isText(piece)) yield piece.toString('latin1');
    else {
      waiting.push(piece);
      waitingBytes += piece.length;
      evidenceBytes += evidenceIn(piece, true).length;
      if (evidenceBytes >= ENOUGH_EVIDENCE_BYTES || waitingBytes >= MOST_LOOKAHEAD_BYTES) yield decodeWaiting(false);
    }
  }
  if (waiting.length > 0) yield decodeWaiting(true);
  yield decoder?.end() ?? '';
}

/** The lines that are not ASCII, which would be lost among the rest. Unless `isWhole`, it ends at a whole character. */
function evidenceIn(bytes: Buffer, isWhole: boolean): Buffer {
  if (bytes.includes(0) || !isText(bytes)) return isWhole ? bytes : bytes.subarray(0, bytes.length & ~3);
  const lines = bytes.toString('latin1').split(/[\r\n]/);
  const text = lines.filter((line) => /[\x80-\xff]/.test(line)).join('\n');
  return Buffer.from(isWhole ? text : text.replace(/(?<=.)[\xc0-\xff][\x80-\xbf]{0,2}$/s, ''), 'latin1');
}
