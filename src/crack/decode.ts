import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import iconv from 'iconv-lite';
import { GristmillError } from '../definitions/errors.js';
import { isText } from './detect.js';

// Its CommonJS build is one file, and loads five times faster.
const { chardet }: typeof import('jschardet') = createRequire(import.meta.url)('jschardet');

/** Those that people still save in. Among all that the detector knows, a short text often fits an extinct one best. */
const ENCODINGS = `ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255
  cp1256 cp1257 iso-8859-2 koi8-r cp874 cp932 euc-jis-2004 cp949 gb18030 big5hkscs`.split(/\s+/);

export function detectEncoding(bytes: Buffer): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length });
  if (!encoding && !isText(bytes))
    throw new GristmillError('corrupt', 'the file is corrupt: it holds binary data, not text');
  return decoderLabel(encoding ?? 'utf-8', bytes);
}

/** `stated` is the user's choice, which only a byte order mark outranks. */
export function encodingFor(bytes: Buffer, stated?: string): string {
  if (stated && !iconv.encodingExists(stated)) throw new GristmillError('invalid', `there is no encoding "${stated}"`);
  if (stated && !/^(efbbbf|fffe|feff)/.test(bytes.toString('hex', 0, 3))) return stated;
  return isUtf8(bytes) && isText(bytes) ? 'UTF-8' : detectEncoding(bytes);
}

export function decodeText(bytes: Buffer, encoding: string = detectEncoding(bytes)): string {
  return iconv.decode(bytes, encoding);
}

/** The detector's `UTF-16` means either byte order, and the decoder's only one. */
function decoderLabel(encoding: string, bytes: Buffer): string {
  return encoding === 'UTF-16' && bytes[0] === 0xfe ? 'utf-16be' : encoding.replace(/-sig$/i, '');
}
