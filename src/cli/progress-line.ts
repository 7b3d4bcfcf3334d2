import type { Progress } from '../definitions/job.js';
import { duration, plain } from './terminal.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** A log gets a whole line, this often. */
const LOG_MS = 10_000;

/** Shows progress on stderr: a bar that redraws itself in a terminal, and a line now and then elsewhere. */
export class ProgressLine {
  private readonly isTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private shownAt = this.isTerminal ? 0 : performance.now();

  readonly showProgress = ({ phase, done, total, fraction, secondsLeft }: Progress): void => {
    const left = secondsLeft === undefined ? '' : `, ${duration(secondsLeft)} left`;
    this.show(phase === 'ocr' ? 'Reading scans' : 'Indexing', fraction, `${done}/${total} files${left}`);
  };

  readonly showDownload = (download: { file: string; receivedBytes: number; totalBytes: number }): void => {
    const { file, receivedBytes, totalBytes } = download;
    this.show(
      'Downloading',
      totalBytes ? receivedBytes / totalBytes : 0,
      `${Math.round(receivedBytes / 1e6)} MB of ${plain(file)}`,
    );
  };

  say(message: string): void {
    this.clear();
    process.stderr.write(`${plain(message)}\n`);
  }

  clear(): void {
    if (this.isTerminal) process.stderr.write('\r\x1b[K');
    else this.shownAt = performance.now();
  }

  private show(label: string, fraction: number, detail: string): void {
    if (performance.now() - this.shownAt < (this.isTerminal ? REDRAW_MS : LOG_MS)) return;
    this.shownAt = performance.now();
    const status = `${Math.floor(fraction * 100)}%  ${detail}`;
    const bar = '█'.repeat(Math.round(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
    const line = `${label} ${bar} ${status}`.slice(0, (process.stderr.columns || 80) - 1);
    process.stderr.write(this.isTerminal ? `\r${line}\x1b[K` : `${label} ${status}\n`);
  }
}
