import Papa from 'papaparse';
import { DELIMITER_LINE, likeliestDelimiter } from '../delimiter.js';
import type { Reading } from '../format.js';
import { withUnixLineEnds } from '../line-ends.js';

export async function read({ file, out }: Reading): Promise<void> {
  const whole = withUnixLineEnds(await file.text());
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
