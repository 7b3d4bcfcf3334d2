// npm runs this after installing a checkout, and before packing one, for a tarball or for an install from git.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] });

function vendorIsCurrent() {
  return Object.entries(readJson('vendor/package.json').dependencies).every(([name, version]) => {
    const manifest = `vendor/node_modules/${name}/package.json`;
    return existsSync(manifest) && readJson(manifest).version === version;
  });
}

// Given --global, npm prepares a folder or a git clone without installing its dependencies first.
if (!existsSync('node_modules/typescript')) {
  console.error(
    'Gristmill cannot be built without its development dependencies. In a checkout, run `npm ci` first.\n' +
      'To install it globally from git, run `npm pack GIT_URL`, then `npm install --global` on the tarball.',
  );
  process.exit(1);
}

// The flags after --ignore-scripts undo settings inherited from the npm that runs this.
if (!vendorIsCurrent()) run('npm ci --prefix vendor --ignore-scripts --no-global --no-dry-run --no-audit --no-fund');
run('tsc');
chmodSync(readJson('package.json').bin.gristmill, 0o755);
