import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, sep } from 'node:path';
import type ignore from 'ignore';
import { childPath } from '../paths.js';

export const GITIGNORE = '.gitignore';

/** The `.gitignore` files that apply in a folder, nearest first. */
export type IgnoreRules = readonly { prefixLength: number; patterns: Patterns }[];
type Patterns = ReturnType<typeof ignore>;

function compile(...patterns: (string | Patterns)[]): Patterns {
  const create: typeof ignore = createRequire(import.meta.url)('ignore');
  // As git does by default.
  const ignoreCase = process.platform === 'darwin' || process.platform === 'win32';
  return patterns.reduce<Patterns>((all, more) => all.add(more), create({ allowRelativePaths: true, ignoreCase }));
}

function relativePath(path: string, prefixLength: number, isFolder: boolean): string {
  return path.slice(prefixLength).replaceAll(sep, '/') + (isFolder ? '/' : '');
}

export function withRulesOf(folder: string, inherited: IgnoreRules): IgnoreRules {
  const patterns = compile(readFileSync(childPath(folder, GITIGNORE), 'utf8'));
  return [{ prefixLength: childPath(folder, '').length, patterns }, ...inherited];
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const { prefixLength, patterns } of rules) {
    const { ignored, unignored } = patterns.test(relativePath(path, prefixLength, isFolder));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** For a folder that is not ignored. Outer rules that name it would otherwise go on hiding all that is in it. */
export function rulesInside(folder: string, rules: IgnoreRules): IgnoreRules {
  return rules.map(({ prefixLength, patterns }) => {
    const relative = relativePath(folder, prefixLength, true);
    const exception = `!/${relative.replace(/[\\*?[]/g, '\\$&')}`;
    return { prefixLength, patterns: patterns.ignores(relative) ? compile(patterns, exception) : patterns };
  });
}

/**
 * The rules that the folders above `root` set for it, from the top of its repository or of the ingested folder
 * around it, so that a subfolder holds the same files however it is reached. None if they ignore `root` itself:
 * whoever names a folder wants what is in it.
 */
export function rulesAbove(root: string, ingested: Pick<ReadonlySet<string>, 'has'>): IgnoreRules {
  const isRepository = (folder: string): boolean => existsSync(childPath(folder, '.git'));
  const chain = [root];
  let top = 0;
  while (!isRepository(chain[0]) && dirname(chain[0]) !== chain[0]) {
    chain.unshift(dirname(chain[0]));
    top = ingested.has(chain[0]) || isRepository(chain[0]) ? 0 : top + 1;
  }
  let rules: IgnoreRules = [];
  for (let at = top; at < chain.length - 1; at++) {
    if (existsSync(childPath(chain[at], GITIGNORE))) rules = withRulesOf(chain[at], rules);
    rules = isIgnored(rules, chain[at + 1], true) ? [] : rulesInside(chain[at + 1], rules);
  }
  return rules;
}
