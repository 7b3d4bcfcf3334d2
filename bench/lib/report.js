import { availableParallelism, cpus } from 'node:os';
import { InvalidArgumentError } from 'commander';

export function progress(message) {
  process.stderr.write(`${message}\n`);
}

export function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

export function round(value, digits = 0) {
  return Number(value.toFixed(digits));
}

export function machine() {
  return `${availableParallelism()} cores of ${cpus()[0].model}, ${process.arch}, Node ${process.versions.node}`;
}

export function positiveInteger(value) {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Expected a positive integer.');
  return Number(value);
}

/** Prints `result` as JSON, or else each of `tables` for people. */
export function printResult(json, result, ...tables) {
  if (json) {
    console.log(JSON.stringify({ ...result, machine: machine() }, null, 2));
    return;
  }
  console.log(machine());
  for (const table of tables) console.table(table);
}
