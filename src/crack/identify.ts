import { GristmillError } from '../definitions/errors.js';
import { isSupportedContent, isText, supportOf } from './detect.js';
import { needsPassword, unsupportedType } from './failures.js';
import type { Format } from './format.js';
import { extensionOf, FORMATS, formatNamed } from './formats/registry.js';
import type { InputFile } from './input-file.js';
import { signatureOf } from './signatures.js';

const PACKAGE_PARTS: [RegExp, Format][] = [
  [/^word\/document\d*\.xml$/i, FORMATS.docx],
  [/^ppt\/presentation\.xml$/i, FORMATS.pptx],
  [/^xl\/workbook\.xml$/i, FORMATS.xlsx],
  [/^xl\/workbook\.bin$/i, FORMATS.xlsb],
  [/^META-INF\/container\.xml$/i, FORMATS.epub],
];

const COMPOUND_STREAMS: [string, Format][] = [
  ['WordDocument', FORMATS.doc],
  ['PowerPoint Document', FORMATS.ppt],
  ['Workbook', FORMATS.xls],
  ['Book', FORMATS.xls],
  ['__properties_version1.0', FORMATS.msg],
];

/** Programs export plain text under these extensions, and Office opens it. */
const TEXT_IN_DISGUISE = new Map<Format, Format>([
  [FORMATS.doc, FORMATS.text],
  [FORMATS.rtf, FORMATS.text],
  [FORMATS.xls, FORMATS.csv],
]);

/** The content decides where it can, since files are often saved under a wrong extension. */
export async function identify(file: InputFile): Promise<Format> {
  const support = supportOf(file.name);
  if (support === 'unsupported' || (support === 'sniff' && !isSupportedContent(file.bytes))) {
    throw unsupportedType();
  }
  const named = formatNamed(file.name);
  const signature = signatureOf(file.bytes);
  if (signature === 'zip') return identifyPackage(file, named);
  if (signature === 'compound') return identifyCompound(file, named);
  if (signature) return FORMATS[signature];
  if (!named) return (await identifyMarkup(file)) ?? FORMATS.text;
  if (named.isText) return named;
  // A PDF's header may come after other bytes.
  if (named === FORMATS.pdf && file.bytes.subarray(0, 1024).includes('%PDF-')) return named;
  if (isText(file.bytes)) {
    const plain = TEXT_IN_DISGUISE.get(named);
    const mayBeMarkup = plain || named === FORMATS.docx || named === FORMATS.xlsx || named === FORMATS.msg;
    const format = mayBeMarkup ? ((await identifyMarkup(file)) ?? plain) : undefined;
    if (format) return format;
  }
  throw notWhatItIsNamed(file);
}

async function identifyPackage(file: InputFile, named: Format | undefined): Promise<Format> {
  const zip = await file.zip();
  const names = zip.names();
  const byPart = PACKAGE_PARTS.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1];
  if (byPart) return byPart;
  if (zip.has('content.xml')) {
    const mediaType = (await zip.text('mimetype')).trim();
    const { odt, ods, odp, odg } = FORMATS;
    const format = [odt, ods, odp, odg].find(
      (one) => mediaType.startsWith(one.contentType) || (!mediaType && one === named),
    );
    if (format) return format;
  }
  if (named && named !== FORMATS.zip && !named.isText) throw notWhatItIsNamed(file);
  return FORMATS.zip;
}

async function identifyCompound(file: InputFile, named: Format | undefined): Promise<Format> {
  const compound = await file.compound();
  if (compound.stream('EncryptedPackage')) {
    throw needsPassword();
  }
  const format = COMPOUND_STREAMS.find(([stream]) => compound.stream(stream))?.[1];
  if (format) return format;
  throw named ? notWhatItIsNamed(file) : unsupportedType();
}

async function identifyMarkup(file: InputFile): Promise<Format | undefined> {
  const head = (await file.text()).slice(0, 4096).trimStart();
  if (/^<\?xml/.test(head)) return FORMATS.xml;
  if (head.startsWith('<') && /<(!doctype html|html|body|table)[\s>]/i.test(head)) return FORMATS.html;
  const headers = head.split(/\r?\n\r?\n/, 1)[0];
  return /^[\w-]+: /.test(headers) && /^(mime-version|message-id|received):/im.test(headers) ? FORMATS.eml : undefined;
}

function notWhatItIsNamed(file: InputFile): GristmillError {
  return new GristmillError('corrupt', `the file is corrupt, or not a .${extensionOf(file.name)} file`);
}
