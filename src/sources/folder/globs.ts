import { createRequire } from 'node:module';
import type picomatch from 'picomatch';
import { childPath } from '../paths.js';

/** What a source's globs leave of the paths below its root. */
export class Selection {
  private readonly included: Matcher | undefined;
  private readonly excluded: Matcher | undefined;
  private readonly prefixLength: number;

  constructor(root: string, { include, exclude }: { include: readonly string[]; exclude: readonly string[] }) {
    this.included = globMatcher(include);
    this.excluded = globMatcher(exclude);
    this.prefixLength = childPath(root, '').length;
  }

  admits(path: string, isFolder: boolean): boolean {
    const relative = path.slice(this.prefixLength);
    return !this.excluded?.(relative) && (isFolder || (this.included?.(relative) ?? true));
  }
}

type Matcher = (path: string) => boolean;

/**
 * Ignores case. As in `.gitignore`, a glob with no slash matches at any depth, one that matches a folder matches all
 * that is in it, and parentheses are part of a name.
 */
function globMatcher(globs: readonly string[]): Matcher | undefined {
  if (globs.length === 0) return undefined;
  const patterns = globs.flatMap((glob) => {
    const bare = glob.replace(/\/+$/, '').replace(/(?<!\\)[()|"]/g, '\\$&');
    const placed = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
    return [placed, `${placed}/**/*`];
  });
  const compile: typeof picomatch = createRequire(import.meta.url)('picomatch');
  return compile(patterns, { nocase: true, dot: true, nonegate: true, windows: process.platform === 'win32' });
}
