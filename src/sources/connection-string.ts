import type { DataSourceDefinition } from '../definitions/data-source.js';
import { GristmillError } from '../definitions/errors.js';

const PAIR = /([^=;]+)=\s*(?:"((?:[^"]|"")*)"\s*|'((?:[^']|'')*)'\s*|\{((?:[^}]|\}\})*)\}\s*|([^;]*))(?:;[;\s]*|$)/y;

/** The pairs of a `Name=value;…` string. Names ignore case, spaces and underscores. No message shows a value. */
export class ConnectionString {
  private readonly pairs = new Map<string, { name: string; value: string }>();
  private readonly asked = new Set<string>();

  constructor(text: string) {
    const trimmed = text.trim().replace(/^"(.*)"$/s, '$1');
    for (let at = 0; at < trimmed.length; at = PAIR.lastIndex) {
      PAIR.lastIndex = at;
      const match = PAIR.exec(trimmed);
      if (!match)
        throw connectionError(`has no Name=value at character ${at + 1}. Put a value that holds ; in double quotes`);
      const [, name, doubleQuoted, singleQuoted, braced, bare] = match;
      const value =
        doubleQuoted?.replaceAll('""', '"') ??
        singleQuoted?.replaceAll("''", "'") ??
        braced?.replaceAll('}}', '}') ??
        bare.trim();
      this.pairs.set(keyOf(name), { name: name.trim(), value });
    }
  }

  static of(pairs: Iterable<readonly [string, string]>): ConnectionString {
    const made = new ConnectionString('');
    for (const [name, value] of pairs) made.pairs.set(keyOf(name), { name, value });
    return made;
  }

  /** The value under the first of these synonyms that has one. */
  get(...names: readonly string[]): string | undefined {
    for (const name of names) this.asked.add(keyOf(name));
    return names.map((name) => this.pairs.get(keyOf(name))?.value).find(Boolean);
  }

  flag(...names: readonly string[]): boolean | undefined {
    const value = this.get(...names);
    if (value === undefined || /^(true|yes|1|false|no|0)$/i.test(value))
      return value ? /^[ty1]/i.test(value) : undefined;
    throw connectionError(`must have true or false for ${names[0]}`);
  }

  require(...names: readonly string[]): string {
    const value = this.get(...names);
    if (value === undefined) throw connectionError(`has no ${names[0]}`);
    return value;
  }

  /** Refuses any name that nothing has asked for: it may be a misspelt demand for encryption. */
  refuseOthers(ignored: readonly string[] = []): void {
    this.get(...ignored);
    const pairs = [...this.pairs];
    const at = pairs.findIndex(([key]) => !this.asked.has(key));
    if (at < 0) return;
    // What follows a ; in an unquoted password looks like a name.
    const followsSecret = /password|pwd|secret/.test(pairs[at - 1]?.[0] ?? '');
    const { name } = pairs[at][1];
    const setting = followsSecret || !/^[a-z _-]+$/i.test(name) ? `a setting (number ${at + 1})` : `"${name}"`;
    throw connectionError(`has ${setting}, which is not supported`);
  }
}

function keyOf(name: string): string {
  return name.replace(/[\s_-]/g, '').toLowerCase();
}

export function connectionError(problem: string): GristmillError {
  return new GristmillError('invalid', `the connection string ${problem}`);
}

/** For the address of a service. */
export function httpUrl(text: string, setting: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw connectionError(`must have an http or https URL for ${setting}`);
}

export function connectionStringOf({ credentials }: DataSourceDefinition): string {
  const text = credentials.connectionString?.trim();
  if (!text || /^<(redacted|unchanged)>$/.test(text)) throw connectionError('is missing from credentials');
  return text;
}
