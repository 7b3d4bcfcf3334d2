// What separates the cells of a table saved as text.
import Papa from 'papaparse';

const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLED_CHARACTERS = 32_768;

/** Excel's way to state the delimiter. */
export const DELIMITER_LINE: RegExp = /^"?sep=(.)"?\n/i;

/** The one that gives most rows the same number of cells. Papa's own guess fails on a title above the header. */
export function likeliestDelimiter(text: string, name: string): string {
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
