import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import iconv from 'iconv-lite';
import { GristmillError } from '../definitions/errors.js';
import { once } from '../definitions/once.js';
import { isText } from './detect.js';

// Its CommonJS build is one file, and loads five times faster.
const detector = once((): typeof import('jschardet')['chardet'] => createRequire(import.meta.url)('jschardet').chardet);

/** Those that people still save in. Among all that the detector knows, a short text often fits an extinct one best. */
const ENCODINGS = `ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255
  cp1256 cp1257 iso-8859-2 koi8-r cp874 cp932 euc-jis-2004 cp949 gb18030 big5hkscs`.split(/\s+/);

/** The commonest after UTF-8, which another must beat by this factor. */
const USUAL_ENCODING = 'Windows-1252';
const USUAL_ADVANTAGE = 2.5;
export const EVIDENCE_BYTES: number = 2 ** 14;

function detectEncoding(bytes: Buffer): string {
  const { encoding } = detector().detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length });
  if (!encoding && !isText(bytes))
    throw new GristmillError('corrupt', 'the file is corrupt: it holds binary data, not text');
  return decoderLabel(encoding ?? 'utf-8', bytes);
}

export interface EncodingChoice {
  encoding: string;
  /** Says that it is a guess. */
  warnings: string[];
}

/**
 * The detector alone often misreads a file in which a few names are all that is not ASCII. `bytes` may end within a
 * character. `stated` is the user's choice, which only a byte order mark outranks.
 */
export function chooseEncoding(bytes: Buffer, stated?: string): EncodingChoice {
  const sure = (encoding: string): EncodingChoice => ({ encoding, warnings: [] });
  if (stated && !iconv.encodingExists(stated)) throw new GristmillError('invalid', `there is no encoding "${stated}"`);
  const hasMark = /^(efbbbf|fffe|feff)/.test(bytes.toString('hex', 0, 3));
  if (stated && !hasMark) return sure(stated);
  if (isText(bytes) && isUtf8(bytes)) return sure('UTF-8');
  if (hasMark || !isText(bytes)) return sure(detectEncoding(bytes.subarray(0, EVIDENCE_BYTES)));
  const words = foreignWords(bytes);
  const [invalid, all] = [/\ufffd/g, /[^ -~]/g].map((pattern) => words.toString().match(pattern)?.length ?? 0);
  if (invalid * 4 < all) return sure('UTF-8');

  const chardet = detector();
  // HTML and XML may declare theirs.
  const declared = chardet.detect(bytes.subarray(0, EVIDENCE_BYTES), { includeEncodings: ENCODINGS });
  if (declared.encoding && declared.confidence > 0.9 && !/^(ascii|utf)/i.test(declared.encoding)) {
    return sure(declared.encoding);
  }
  const guesses = chardet.detectAll(words, { includeEncodings: ENCODINGS, ignoreThreshold: true });
  const [best] = guesses.filter(({ encoding }) => encoding && !/^utf/i.test(encoding));
  const usual = guesses.find(({ encoding }) => encoding === USUAL_ENCODING);
  const isUsual = !best || (usual && usual.confidence * USUAL_ADVANTAGE > best.confidence);
  const encoding = isUsual ? USUAL_ENCODING : (best.encoding as string);
  if (best?.confidence >= chardet.MINIMUM_THRESHOLD) return sure(encoding);
  return {
    encoding,
    warnings: [`the file is not UTF-8, and was read as ${encoding}. If that is wrong, save it as UTF-8`],
  };
}

/** Those with bytes that are not ASCII. Among the others they would count for nothing. */
function foreignWords(bytes: Buffer): Buffer {
  let words = '';
  for (const [word] of bytes.toString('latin1').matchAll(/[0-\xff]+/g)) {
    if (/[\x80-\xff]/.test(word)) words += `${word} `;
    if (words.length > EVIDENCE_BYTES) break;
  }
  return Buffer.from(words, 'latin1');
}

export function decodeText(bytes: Buffer, encoding: string = chooseEncoding(bytes).encoding): string {
  return iconv.decode(bytes, encoding);
}

/** The detector's `UTF-16` means either byte order, and the decoder's only one. */
function decoderLabel(encoding: string, bytes: Buffer): string {
  return encoding === 'UTF-16' && bytes[0] === 0xfe
    ? 'utf-16be'
    : encoding.replace(/-sig$/i, '').replace(/^ascii$/i, 'utf-8');
}
