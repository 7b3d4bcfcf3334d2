import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';
import { chooseEncoding, EVIDENCE_BYTES } from '../decode.js';
import { isText } from '../detect.js';
import { withUnixLineEnds } from '../line-ends.js';
import { asBuffer } from '../signatures.js';

const PIECE_BYTES = 2 ** 16;
/** How far to look, from the first byte that is not ASCII, for more of them. */
const MOST_LOOKAHEAD_BYTES = 2 ** 22;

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

  function decodeWaiting(): string {
    const bytes = Buffer.concat(waiting.splice(0));
    const choice = chooseEncoding(bytes, encoding);
    for (const warning of choice.warnings) warn(warning);
    decoder = iconv.getDecoder(choice.encoding);
    return decoder.write(bytes);
  }

  for await (const piece of pieces) {
    if (decoder) yield decoder.write(piece);
    else if (waiting.length === 0 && !encoding && isAscii(piece) && isText(piece)) yield piece.toString('latin1');
    else {
      waiting.push(piece);
      waitingBytes += piece.length;
      for (const byte of piece) evidenceBytes += byte >> 7;
      if (evidenceBytes >= EVIDENCE_BYTES || waitingBytes >= MOST_LOOKAHEAD_BYTES) yield decodeWaiting();
    }
  }
  if (waiting.length > 0) yield decodeWaiting();
  yield decoder?.end() ?? '';
}
