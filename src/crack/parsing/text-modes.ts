// The parsing modes that make one document of a text file.

import type { ParsingSettings } from '../../definitions/indexer.js';
import { chooseEncoding, decodeText } from '../decode.js';
import { FORMATS, formatNamed } from '../formats/registry.js';
import { withUnixLineEnds } from '../line-ends.js';
import { asBuffer } from '../signatures.js';
import { asDocument, parseJson, stepsOf, valueAt } from './json/value.js';
import { nestedSections } from './markdown.js';
import type { ParsedDocument, WholeFile } from './parse.js';
import { GARBLED } from './scan.js';

export function parseText(settings: ParsingSettings, file: WholeFile): ParsedDocument {
  const bytes = asBuffer(file.bytes);
  const { encoding, warnings } = chooseEncoding(bytes, settings.encoding);
  const text = decodeText(bytes, encoding);
  const metadata = {
    metadata_content_type: (formatNamed(file.name) ?? FORMATS.text).contentType,
    metadata_content_encoding: encoding.toUpperCase(),
  };
  return {
    values: { ...metadata, ...valuesOf(text, settings) },
    warnings: text.includes('\ufffd') ? [...warnings, GARBLED] : warnings,
  };
}

function valuesOf(text: string, settings: ParsingSettings): Record<string, unknown> {
  if (settings.parsingMode === 'text') return { content: text };
  if (settings.parsingMode === 'markdown') {
    const whole = withUnixLineEnds(text);
    return { document_content: whole, sections: nestedSections(whole, settings) };
  }
  return /\S/.test(text) ? asDocument(valueAt(parseJson(text, 1), stepsOf(settings.documentRoot))) : {};
}
