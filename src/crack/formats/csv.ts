import Papa from 'papaparse';
import type { Reading } from '../format.js';

const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLED_CHARACTERS = 32_768;
/** Excel's way to state the delimiter. */
const DELIMITER_LINE = /^"?sep=(.)"?\n/i;

export async function read({ file, out }: Reading): Promise<void> {
  const whole = (await file.text()).replace(/\r\n?/g, '\n');
  const text = whole.replace(DELIMITER_LINE, '');
  const delimiter = DELIMITER_LINE.exec(whole)?.[1] ?? likeliestDelimiter(text, file.name);
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step({ data, errors }) {
      if (errors.length === 0) return out.row(data);
      // A stray quote makes one cell of all that follows, so take those lines as they stand.
      for (const line of data.join(delimiter).split('\n')) out.row(line.split(delimiter));
    },
  });
}

/** The one that gives most rows the same number of cells. Papa's own guess fails on a title above the header. */
function likeliestDelimiter(text: string, name: string): string {
  const sample = text.slice(0, SAMPLED_CHARACTERS);
  if (/\.tsv$/i.test(name) && sample.includes('\t')) return '\t';
  let [best, mostRows] = [',', 0];
  for (const delimiter of DELIMITERS.filter((one) => sample.includes(one))) {
    const rowsByWidth = new Map<number, number>();
    for (const { length } of Papa.parse<string[]>(sample, { delimiter, newline: '\n', preview: 50 }).data) {
      if (length > 1) rowsByWidth.set(length, (rowsByWidth.get(length) ?? 0) + 1);
    }
    const rows = Math.max(0, ...rowsByWidth.values());
    if (rows > mostRows) [best, mostRows] = [delimiter, rows];
  }
  return best;
}
