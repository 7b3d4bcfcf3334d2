import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { progress } from './report.js';
import { CACHE, filesUnder } from './workspace.js';

/** These packages hold no text themselves: each depends on one with a version in its name. */
function versionedManuals() {
  const dependencies = execFileSync('apt-cache', ['depends', 'linux-doc', 'python3-doc'], { encoding: 'utf8' });
  return dependencies.match(/linux-doc-[\d.]+|python3\.\d+-doc/g);
}

const DICTIONARY_LINES_PER_FILE = 2000;

/** A folder with the manuals of Linux and Python and an English dictionary, downloaded once and not installed. */
export function debianText(workspace) {
  const cached = join(CACHE, 'debian-text');
  if (existsSync(cached)) return cached;
  const [packages, unpacked, text] = ['packages', 'unpacked', 'text'].map((name) => join(workspace, name));
  mkdirSync(packages);
  mkdirSync(text);
  progress(`Downloading Debian's text into ${cached}`);
  execFileSync('apt-get', ['download', ...versionedManuals(), 'dict-gcide'], {
    cwd: packages,
    stdio: ['ignore', 2, 2],
  });
  for (const name of readdirSync(packages)) execFileSync('dpkg-deb', ['--extract', join(packages, name), unpacked]);

  const manuals = filesUnder(unpacked).filter((path) => path.endsWith('.rst.txt') && !path.includes('/translations/'));
  for (const [number, path] of manuals.entries()) renameSync(path, join(text, `manual-${number}.txt`));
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
