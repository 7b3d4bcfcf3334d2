import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { progress } from './report.js';
import { CACHE, filesUnder } from './workspace.js';

/** The kernel's documentation has its version in its package's name, and `linux-doc` only depends on that. */
function kernelDocsPackage() {
  return execFileSync('apt-cache', ['depends', 'linux-doc'], { encoding: 'utf8' }).match(/linux-doc-[\d.]+/)[0];
}

const DICTIONARY_LINES_PER_FILE = 2000;

/** A folder with the Linux kernel's documentation and an English dictionary, downloaded once and not installed. */
export function debianText(workspace) {
  const cached = join(CACHE, 'debian-text');
  if (existsSync(cached)) return cached;
  const [packages, unpacked, text] = ['packages', 'unpacked', 'text'].map((name) => join(workspace, name));
  mkdirSync(packages);
  mkdirSync(text);
  progress(`Downloading Debian's text into ${cached}`);
  execFileSync('apt-get', ['download', kernelDocsPackage(), 'dict-gcide'], { cwd: packages, stdio: ['ignore', 2, 2] });
  for (const name of readdirSync(packages)) execFileSync('dpkg-deb', ['--extract', join(packages, name), unpacked]);

  const manuals = filesUnder(unpacked).filter((path) => path.endsWith('.rst.txt') && !path.includes('/translations/'));
  for (const [number, path] of manuals.entries()) renameSync(path, join(text, `kernel-${number}.txt`));
  const dictionary = gunzipSync(readFileSync(join(unpacked, 'usr/share/dictd/gcide.dict.dz')));
  const lines = dictionary.toString().split('\n');
  for (let first = 0; first < lines.length; first += DICTIONARY_LINES_PER_FILE) {
    writeFileSync(
      join(text, `dictionary-${first}.txt`),
      lines.slice(first, first + DICTIONARY_LINES_PER_FILE).join('\n'),
    );
  }
  renameSync(text, cached);
  return cached;
}
