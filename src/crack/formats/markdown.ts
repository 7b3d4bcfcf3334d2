import MarkdownIt from 'markdown-it';
import type { DocumentBuilder } from '../builder.js';
import type { Reading } from '../format.js';
import { withUnixLineEnds } from '../line-ends.js';
import { writeHtml } from './html.js';

const FRONT_MATTER = /^\s*---[ \t]*\n(?=[\w"'-]+:)([\s\S]*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const FORMATTING_TAG =
  /^<(!--|\/?(a|abbr|b|br|center|code|del|details|div|em|font|i|img|ins|kbd|li|mark|ol|p|s|small|span|strong|sub|summary|sup|tt|u|ul)[\s/>])/i;

const markdown = new MarkdownIt({ html: true });
// Any other tag within a sentence is text, such as `List<String>` or `<your name>`.
markdown.renderer.rules.html_inline = (tokens, index) => {
  const { content } = tokens[index];
  return FORMATTING_TAG.test(content) ? content : markdown.utils.escapeHtml(content);
};
// Addresses are dropped, so there is no need to encode or vet them.
markdown.normalizeLink = (address) => address;
markdown.validateLink = () => true;

export async function read({ file, out }: Reading): Promise<void> {
  const text = withUnixLineEnds(await file.text()).replaceAll('\0', '');
  const [frontMatter = '', fields = ''] = FRONT_MATTER.exec(text) ?? [];
  for (const name of ['title', 'author', 'description']) {
    out.describe({ [name]: new RegExp(`^${name}:[ \\t]*(["']?)([^>|\\s].*?)\\1[ \\t]*$`, 'im').exec(fields)?.[2] });
  }
  // The day alone, since a time there seldom names its zone.
  out.describe({ creation_date: new Date(/^(?:date|created):[ \t]*["']?(\d{4}-\d\d-\d\d)/im.exec(fields)?.[1] ?? '') });
  out.paragraph(fields);
  writeMarkdown(text.slice(frontMatter.length), out);
}

export function writeMarkdown(text: string, out: DocumentBuilder): void {
  out.describe(writeHtml(markdown.render(text), out));
}
