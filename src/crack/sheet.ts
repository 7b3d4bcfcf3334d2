import type { DocumentBuilder } from './builder.js';

/** Empty cells keep columns in line, but a stray value in a far column is not worth thousands of them. */
const LONGEST_GAP = 30;

/** Writes the sheets of a workbook as pages, from cells that arrive row by row and left to right. */
export class SheetWriter {
  private count = 0;
  /** Written with the first row: a name alone does not make a sheet hold text. */
  private unwrittenName = '';
  private cells: string[] = [];
  private nextColumn = 0;

  constructor(private readonly out: DocumentBuilder) {}

  start(name: string = ''): void {
    this.out.page(++this.count);
    this.unwrittenName = name;
  }

  /** `column` counts from 0. */
  cell(column: number, value: string): void {
    if (!value.trim()) return;
    for (let gap = Math.min(column - this.nextColumn, LONGEST_GAP); gap > 0; gap--) this.cells.push('');
    this.cells.push(value);
    this.nextColumn = column + 1;
  }

  endRow(repeats: number = 1): void {
    if (this.cells.length === 0) return;
    if (this.unwrittenName) this.out.heading(1, this.unwrittenName);
    for (let written = 0; written < repeats; written++) this.out.row(this.cells);
    this.unwrittenName = '';
    this.cells = [];
    this.nextColumn = 0;
  }
}
