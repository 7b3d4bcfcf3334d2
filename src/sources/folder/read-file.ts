import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { GristmillError } from '../../definitions/errors.js';
import type { SourceItem } from '../source.js';

/** The steps in which file systems' clocks advance: a kernel tick, or two seconds where times are whole. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;
const ATTEMPTS = 3;
const PIECE_BYTES = 256 * 1024;
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Size and modification time can be kept through an edit. Change time and inode cannot. */
export function fingerprintOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${Math.round(mtimeMs * 1000)} ${Math.round(ctimeMs * 1000)} ${ino}`;
}

/** Reads bytes that were all in the file at one moment, and not through a link. */
export async function readSettledFile(item: SourceItem, limit: number): Promise<Uint8Array> {
  const file = openSync(item.path, READ_FLAGS);
  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const before = fstatSync(file);
      const wait = restOfTick(before);
      if (wait > 0) await sleep(wait);
      const bytes = Buffer.allocUnsafeSlow(Math.min(before.size, limit));
      let filled = 0;
      for (let count = 1; count > 0 && filled < bytes.length; filled += count) {
        count = readSync(file, bytes, filled, bytes.length - filled, filled);
      }
      if (fingerprintOf(fstatSync(file)) === fingerprintOf(before)) return bytes.subarray(0, filled);
    }
    throw new GristmillError('unavailable', 'the file kept changing while it was read');
  } finally {
    closeSync(file);
  }
}

export async function* streamSettledFile(item: SourceItem): AsyncIterable<Uint8Array> {
  const file = openSync(item.path, READ_FLAGS);
  try {
    const before = fstatSync(file);
    const wait = restOfTick(before);
    if (wait > 0) await sleep(wait);
    for (;;) {
      const piece = Buffer.allocUnsafe(Math.min(before.size, PIECE_BYTES));
      const count = readSync(file, piece);
      if (fingerprintOf(fstatSync(file)) !== fingerprintOf(before))
        throw new GristmillError('unavailable', 'the file changed while it was read');
      if (count === 0) return;
      yield piece.subarray(0, count);
    }
  } finally {
    closeSync(file);
  }
}

/** A second write in the tick of the last one would not change the fingerprint, so that tick must pass first. */
function restOfTick({ ctimeMs }: Stats): number {
  const tick = ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
  const age = Date.now() - ctimeMs;
  return Math.abs(age) < tick ? tick - age : 0;
}
