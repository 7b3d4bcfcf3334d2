import type { Reading } from '../format.js';
import { writeMarkdown } from './markdown.js';

type Lines = string | string[];

interface Cell {
  cell_type: string;
  source?: Lines;
  outputs?: { text?: Lines; data?: { 'text/plain'?: Lines } }[];
}

/** A Jupyter notebook: its prose, code and printed output, without the encoded pictures that make up most of it. */
export async function read({ file, out }: Reading): Promise<void> {
  const notebook: { cells?: Cell[] } = JSON.parse(file.bytes.toString().trimStart());
  if (!notebook.cells) throw new Error('not a version 4 notebook');
  for (const cell of notebook.cells) {
    if (cell.cell_type === 'markdown') writeMarkdown(joined(cell.source), out);
    else out.paragraph(joined(cell.source));
    for (const output of cell.outputs ?? []) out.paragraph(joined(output.text ?? output.data?.['text/plain']));
  }
}

function joined(lines: Lines = ''): string {
  return [lines].flat().join('');
}
