import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import iconv from 'iconv-lite';
import { GristmillError } from '../definitions/errors.js';
import { isText } from './detect.js';

export interface EncodingChoice {
  encoding: string;
  /** Says that it is a guess. */
  warnings: string[];
}

/** `stated` is the user's choice. */
export function chooseEncoding(bytes: Buffer, stated?: string): EncodingChoice {
  if (!stated && !isText(bytes) && bytes.includes(0)) {
    throw new GristmillError('corrupt', 'the file is corrupt: it holds binary data, or UTF-16 with no byte order mark');
  }
  // The detector takes English in UTF-8 with few accents for Latin-1.
  const known = stated ?? (isUtf8(bytes) ? 'UTF-8' : declaredIn(bytes));
  const encoding = known ?? detect(bytes);
  if (!iconv.encodingExists(encoding)) throw new GristmillError('invalid', `there is no encoding "${encoding}"`);
  const warning = `the file is not UTF-8, and was read as ${encoding}. If that is wrong, save it as UTF-8`;
  return { encoding, warnings: known || /^utf/i.test(encoding) ? [] : [warning] };
}

export function decodeText(bytes: Buffer, encoding: string = chooseEncoding(bytes).encoding): string {
  return iconv.decode(bytes, encoding);
}

/** HTML and XML may name theirs. */
function declaredIn(bytes: Buffer): string | undefined {
  const sniffer = new Sniffer();
  sniffer.write(bytes);
  return [ResultType.META_TAG, ResultType.XML_ENCODING].includes(sniffer.resultType) ? sniffer.encoding : undefined;
}

/** It is shown the stretch where the text stops being ASCII. */
function detect(bytes: Buffer): string {
  const chardet: typeof import('chardet') = createRequire(import.meta.url)('chardet');
  const start = Math.max(0, bytes.findIndex((byte) => byte > 127) - 16);
  return String(chardet.detect(bytes.subarray(start, start + 2 ** 18)));
}
