#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { DefinitionError, hasCode, messageOf } from '../definitions/errors.js';
import { addCheck } from './commands/check.js';
import { addEval } from './commands/eval.js';
import { addIngest } from './commands/ingest.js';
import { addInit } from './commands/init.js';
import { addInspect } from './commands/inspect.js';
import { addJobs } from './commands/jobs.js';
import { addPlan } from './commands/plan.js';
import { addRemove } from './commands/remove.js';
import { addReset } from './commands/reset.js';
import { addRun } from './commands/run.js';
import { addSearch } from './commands/search.js';
import { addStatus } from './commands/status.js';
import { reportFindings } from './finding-text.js';
import { plain } from './terminal.js';

const { version, description } = createRequire(import.meta.url)('../../package.json');
const program = new Command('gristmill')
  .description(description)
  .version(version)
  .exitOverride()
  .showHelpAfterError('(--help lists the options)');
for (const add of [addIngest, addSearch, addStatus, addJobs, addRemove, addEval]) add(program);
for (const add of [addInit, addCheck, addPlan, addRun, addInspect, addReset]) add(program);

// The reader, such as `head`, has seen enough.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof DefinitionError) {
    reportFindings(error.findings, process.argv.includes('--json'));
    process.exitCode = 1;
  } else {
    console.error(`error: ${plain(messageOf(error))}`);
    process.exitCode = hasCode(error, 'invalid') ? 2 : 1;
  }
}
