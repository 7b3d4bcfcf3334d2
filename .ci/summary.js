// Sums up the exit codes and vitest reports that .ci/run leaves in a folder.
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

const folder = process.argv[2];
const read = (file) => readFileSync(file, 'utf8');

let passed = 0;
const failures = [];

function countTests(step) {
  const report = join(folder, `${step}.json`);
  if (!existsSync(report)) return failures.push(`${step} left no report`);
  for (const file of JSON.parse(read(report)).testResults) {
    const path = relative('.', file.name);
    if (file.assertionResults.length === 0) failures.push(`${path} ran no tests`);
    for (const { status, fullName } of file.assertionResults) {
      if (status === 'passed') passed++;
      else failures.push(`${path}: ${fullName} (${status})`);
    }
  }
}

for (const line of read(join(folder, 'steps')).trim().split('\n')) {
  const [step, code] = line.split(' ');
  const earlier = failures.length;
  if (step.startsWith('test-')) countTests(step);
  // A suite can fail with no failed test, as on an unhandled rejection.
  if (code !== '0' && failures.length === earlier) failures.push(`${step} exited with ${code}`);
}

for (const failure of failures) console.log(`FAILED: ${failure}`);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
