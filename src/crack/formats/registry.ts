// The parent process imports this, so readers are loaded only through `load`.
import { once } from '../../definitions/once.js';
import type { Format } from '../format.js';

const OOXML = 'application/vnd.openxmlformats-officedocument';
const ODF = 'application/vnd.oasis.opendocument';
const CODE = `c h cc cpp cxx hpp hh cs java kt kts scala groovy gradle go rs swift m mm py pyi rb php pl pm lua r jl dart
  js mjs cjs jsx ts mts cts tsx vue svelte css scss sass less sh bash zsh fish ps1 bat cmd sql graphql proto tf hcl
  hs ml ex exs erl clj lisp el fs vb zig asm cmake mk yaml yml toml ini cfg conf properties diff patch`;

function binary(contentType: string, extensions: string, load: Format['load']): Format {
  return { contentType, extensions, load: once(load) };
}

function text(contentType: string, extensions: string, load: Format['load']): Format {
  return { ...binary(contentType, extensions, load), isText: true };
}

export const FORMATS = {
  pdf: binary('application/pdf', 'pdf', () => import('./pdf/pdf.js')),
  docx: binary(`${OOXML}.wordprocessingml.document`, 'docx docm dotx dotm', () => import('./docx.js')),
  pptx: binary(`${OOXML}.presentationml.presentation`, 'pptx pptm ppsx ppsm potx', () => import('./pptx.js')),
  xlsx: binary(`${OOXML}.spreadsheetml.sheet`, 'xlsx xlsm xltx xltm', () => import('./xlsx.js')),
  xlsb: binary('application/vnd.ms-excel.sheet.binary.macroenabled.12', 'xlsb', () => import('./xlsb.js')),
  doc: binary('application/msword', 'doc', () => import('./doc.js')),
  ppt: binary('application/vnd.ms-powerpoint', 'ppt pps', () => import('./ppt.js')),
  xls: binary('application/vnd.ms-excel', 'xls xlt', () => import('./xls.js')),
  odt: binary(`${ODF}.text`, 'odt ott', () => import('./opendocument.js')),
  ods: binary(`${ODF}.spreadsheet`, 'ods ots', () => import('./opendocument.js')),
  odp: binary(`${ODF}.presentation`, 'odp otp', () => import('./opendocument.js')),
  odg: binary(`${ODF}.graphics`, 'odg', () => import('./opendocument.js')),
  rtf: binary('application/rtf', 'rtf', () => import('./rtf.js')),
  epub: binary('application/epub+zip', 'epub', () => import('./epub.js')),
  msg: binary('application/vnd.ms-outlook', 'msg', () => import('./msg.js')),
  zip: binary('application/zip', 'zip', () => import('./zip.js')),
  png: binary('image/png', 'png', () => import('./image.js')),
  jpeg: binary('image/jpeg', 'jpg jpeg jpe jfif', () => import('./image.js')),
  gif: binary('image/gif', 'gif', () => import('./image.js')),
  webp: binary('image/webp', 'webp', () => import('./image.js')),
  bmp: binary('image/bmp', 'bmp', () => import('./image.js')),
  tiff: binary('image/tiff', 'tif tiff', () => import('./tiff.js')),
  eml: text('message/rfc822', 'eml mht mhtml', () => import('./eml.js')),
  html: text('text/html', 'html htm xhtml shtml', () => import('./html.js')),
  xml: text('application/xml', 'xml rss atom dita fodt fods fodp', () => import('./xml.js')),
  markdown: text('text/markdown', 'md markdown mdown mdx', () => import('./markdown.js')),
  csv: text('text/csv', 'csv tsv tab psv', () => import('./csv.js')),
  json: text('application/json', 'json jsonl ndjson', () => import('./json.js')),
  notebook: text('application/x-ipynb+json', 'ipynb', () => import('./notebook.js')),
  text: text('text/plain', 'txt text log rst adoc asciidoc org tex srt vtt', () => import('./text.js')),
  code: { ...text('text/plain', CODE, () => import('./text.js')), isCode: true },
} satisfies Record<string, Format>;

const BY_EXTENSION = new Map<string, Format>(
  Object.values(FORMATS).flatMap((format) => format.extensions.split(/\s+/).map((extension) => [extension, format])),
);

/** In lower case; empty where there is none. */
export function extensionOf(name: string): string {
  return /\.([^./\\]+)$/.exec(name)?.[1].toLowerCase() ?? '';
}

export function formatNamed(name: string): Format | undefined {
  return BY_EXTENSION.get(extensionOf(name));
}
