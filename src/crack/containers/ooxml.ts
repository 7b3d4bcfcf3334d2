// What Word, PowerPoint and Excel packages have in common.
import { posix } from 'node:path';
import type { Properties } from '../builder.js';
import type { Flow } from '../flow.js';
import { dublinCore, elementsNamed, prefixed, visitPart, type XmlVisitor } from './xml.js';
import type { ZipArchive } from './zip-archive.js';

export interface Relationship {
  /** The last word of the type's URI, such as `image`. */
  type: string;
  part: string;
}

export type Relationships = Map<string | undefined, Relationship>;

export async function coreProperties(zip: ZipArchive): Promise<Properties> {
  return dublinCore(await zip.text('docProps/core.xml'));
}

/** By id; only those that lead to a part that exists. */
export async function relationshipsOf(zip: ZipArchive, source: string): Promise<Relationships> {
  const { dir, base } = posix.parse(source);
  const relationships: Relationships = new Map();
  for (const { Id, Type = '', Target = '' } of elementsNamed(
    await zip.text(`${dir}/_rels/${base}.rels`),
    'Relationship',
  )) {
    const part = posix.resolve('/', dir, Target).slice(1);
    if (zip.has(part)) relationships.set(Id, { type: posix.basename(Type), part });
  }
  return relationships;
}

export function partsOfType(relationships: Relationships, ...types: string[]): string[] {
  return [...relationships.values()].filter(({ type }) => types.includes(type)).map(({ part }) => part);
}

/** Paragraphs and tables, which WordprocessingML and DrawingML spell alike. */
export function paragraphVisitor(flow: Flow): Required<XmlVisitor> {
  return {
    open(name) {
      // `Fallback` repeats its sibling for older programs.
      if (name === 'Fallback') return 'skip';
      if (name === 'tr') flow.startRow();
      else if (name === 'tc') flow.startCell();
      else if (name === 'br') flow.lineBreak();
      else if (name === 'tab' || name === 'ptab') flow.text(' ');
      return undefined;
    },
    text(text, parent) {
      if (parent === 't') flow.text(text);
    },
    close(name) {
      if (name === 'p') flow.endParagraph();
      else if (name === 'tr') flow.endRow();
      else if (name === 'tbl') flow.endGroup();
    },
  };
}

const TITLE_PLACEHOLDERS = ['title', 'ctrTitle'];
const GENERATED_FIELD = /^(slidenum|datetime)/;

/** The shapes of a slide, its notes or a sheet's drawing, then the charts and diagrams among them. */
export async function readDrawing(zip: ZipArchive, part: string, flow: Flow): Promise<Relationships> {
  const relationships = await relationshipsOf(zip, part);
  const paragraphs = paragraphVisitor(flow);
  let placeholder = '';
  await visitPart(zip, part, {
    text: paragraphs.text,
    open(name, attributes, qualifiedName) {
      if (name === 'ph') placeholder = attributes.type ?? '';
      else if (name === 'fld' && GENERATED_FIELD.test(attributes.type ?? '')) return 'skip';
      else if (name === 'txBody' && TITLE_PLACEHOLDERS.includes(placeholder)) flow.startHeading(1);
      else if (name === 'blip') {
        const picture = relationships.get(prefixed(attributes, 'embed'));
        if (picture) flow.picture(() => zip.read(picture.part));
      }
      return paragraphs.open(name, attributes, qualifiedName);
    },
    close(name) {
      if (name === 'p' && TITLE_PLACEHOLDERS.includes(placeholder)) flow.text(' ');
      else paragraphs.close(name);
      if (name !== 'sp' && name !== 'pic' && name !== 'graphicFrame') return;
      flow.endHeading();
      placeholder = '';
    },
  });
  await readGraphics(zip, relationships, flow);
  return relationships;
}

/** The text of SmartArt, and the titles, labels and values of charts. */
export async function readGraphics(zip: ZipArchive, relationships: Relationships, flow: Flow): Promise<void> {
  const paragraphs = paragraphVisitor(flow);
  const series = ['cat', 'val', 'xVal', 'yVal', 'strRef'];
  for (const part of partsOfType(relationships, 'diagramData', 'chart')) {
    await visitPart(zip, part, {
      open: (name, attributes, qualifiedName) =>
        name === 'extLst' ? 'skip' : paragraphs.open(name, attributes, qualifiedName),
      text: (text, parent) => paragraphs.text(text, parent === 'v' ? 't' : parent),
      close(name) {
        if (name === 'v') flow.text(' ');
        else paragraphs.close(series.includes(name) ? 'p' : name);
      },
    });
  }
  flow.endParagraph();
}
