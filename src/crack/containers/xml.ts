import { Parser } from 'htmlparser2';
import type { Properties } from '../builder.js';
import type { ZipArchive } from './zip-archive.js';

export type Attributes = Record<string, string | undefined>;

/** Names come without their prefix, which differs among the programs that write a format. */
export interface XmlVisitor {
  /** Returns `skip` to pass over the element's content and end. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most visitors return nothing
  open?(name: string, attributes: Attributes, qualifiedName: string): 'skip' | void;
  text?(text: string, parent: string): void;
  close?(name: string): void;
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** An attribute by its name after any prefix. */
export function prefixed(attributes: Attributes, name: string): string | undefined {
  for (const key in attributes) if (key.endsWith(`:${name}`)) return attributes[key];
  return undefined;
}

/** The parser reads no DTD and expands no entity but the predefined ones. */
function parserFor(visitor: XmlVisitor): Parser {
  const open: string[] = [];
  let skippedDepth = 0;
  return new Parser(
    {
      onopentag(qualifiedName, attributes) {
        const name = withoutPrefix(qualifiedName);
        if (skippedDepth > 0 || visitor.open?.(name, attributes, qualifiedName) === 'skip') skippedDepth++;
        else open.push(name);
      },
      ontext(text) {
        if (skippedDepth === 0) visitor.text?.(text, open.at(-1) ?? '');
      },
      onclosetag() {
        if (skippedDepth > 0) {
          skippedDepth--;
          return;
        }
        const name = open.pop() ?? '';
        visitor.close?.(name);
      },
    },
    { xmlMode: true },
  );
}

export function visitXml(xml: string, visitor: XmlVisitor): void {
  parserFor(visitor).end(xml);
}

export async function visitPart(zip: ZipArchive, part: string, visitor: XmlVisitor): Promise<void> {
  const parser = parserFor(visitor);
  for await (const piece of zip.textPieces(part)) parser.write(piece);
  parser.end();
}

/** The attributes of every element of one name. */
export function elementsNamed(xml: string, wanted: string): Attributes[] {
  const found: Attributes[] = [];
  visitXml(xml, {
    open(name, attributes) {
      if (name === wanted) found.push(attributes);
    },
  });
  return found;
}

const DUBLIN_CORE = new Map([
  ['title', 'title'],
  ['subject', 'subject'],
  ['creator', 'author'],
  ['initial-creator', 'author'],
  ['description', 'description'],
  ['keywords', 'keywords'],
  ['keyword', 'keywords'],
  ['created', 'creation_date'],
  ['creation-date', 'creation_date'],
  ['modified', 'last_modified'],
]);

/** The metadata of Office Open XML, OpenDocument and EPUB, which all build on Dublin Core. */
export function dublinCore(xml: string): Properties {
  const properties: Properties = {};
  let value = '';
  visitXml(xml, {
    open() {
      value = '';
    },
    text(text) {
      value += text;
    },
    close(name) {
      const property = DUBLIN_CORE.get(name);
      if (property) properties[property] ||= /_(date|modified)$/.test(property) ? isoDate(value.trim()) : value;
    },
  });
  return properties;
}

/** A time without a zone is taken as UTC, so that the result does not depend on the machine. */
function isoDate(text: string): Date {
  return new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
}
