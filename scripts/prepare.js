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

// The flags after --ignore-scripts undo settings inherited from the npm that runs this.
if (!vendorIsCurrent()) run('npm ci --prefix vendor --ignore-scripts --no-global --no-dry-run --no-audit --no-fund');
run('tsc');
chmodSync(readJson('package.json').bin.gristmill, 0o755);
