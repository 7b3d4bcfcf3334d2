import { isAbsolute, relative } from 'node:path';
import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** Documents and file names may hold control characters, which a terminal would obey. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ');
}

/** Colours text for stdout, if that is a terminal that wants colour. */
export function styled(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function shortPath(path: string): string {
  const short = isAbsolute(path) ? relative(process.cwd(), path) || '.' : path;
  return plain(short.startsWith('..') ? path : short);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** The first row is the heading. */
export function table(rows: readonly (readonly (string | number)[])[]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const lines = rows.map((row) =>
    row
      .map((cell, column) => String(cell).padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
  return [styled('dim', lines[0]), ...lines.slice(1)];
}
