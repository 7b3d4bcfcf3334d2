import { createRequire } from 'node:module';
import type picomatch from 'picomatch';

/**
 * Tests paths relative to the ingested folder, ignoring case. As in `.gitignore`, a glob with no slash matches at
 * any depth, and one that matches a folder matches all that is in it.
 */
export function globMatcher(globs: readonly string[]): ((path: string) => boolean) | undefined {
  if (globs.length === 0) return undefined;
  const patterns = globs.flatMap((glob) => {
    const bare = glob.replace(/\/+$/, '');
    const placed = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
    return [placed, `${placed}/**/*`];
  });
  const compile: typeof picomatch = createRequire(import.meta.url)('picomatch');
  return compile(patterns, { nocase: true, dot: true, nonegate: true, windows: process.platform === 'win32' });
}
