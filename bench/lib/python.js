import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { progress } from './report.js';
import { CACHE, REPOSITORY } from './workspace.js';

const SCRIPTS = join(REPOSITORY, 'bench/peers');
const REQUIREMENTS = join(SCRIPTS, 'requirements.txt');
const VENV = join(CACHE, 'venv');
const PYTHON = join(VENV, 'bin/python');

const NO_TELEMETRY = {
  ANONYMIZED_TELEMETRY: 'False',
  COCOINDEX_DISABLE_USAGE_TRACKING: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  LANGSMITH_TRACING: 'false',
  ORT_DISABLE_TELEMETRY: '1',
};

export function installPeers() {
  const receipt = join(VENV, `installed-${createHash('sha256').update(readFileSync(REQUIREMENTS)).digest('hex')}`);
  if (existsSync(receipt)) return;
  progress(`Installing the peers into ${VENV}`);
  const toStderr = { stdio: ['ignore', 2, 2] };
  execFileSync('python3', ['-m', 'venv', VENV], toStderr);
  execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', '--requirement', REQUIREMENTS], toStderr);
  writeFileSync(receipt, '');
}

export function pythonCommand(script, args, { online = false } = {}) {
  const env = online ? NO_TELEMETRY : { ...NO_TELEMETRY, HF_HUB_OFFLINE: '1' };
  return { file: PYTHON, args: [join(SCRIPTS, script), ...args], env };
}
