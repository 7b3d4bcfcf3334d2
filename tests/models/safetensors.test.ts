import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withSafetensors } from '../../src/models/safetensors.js';
import { temporaryFolder } from './support.js';
import { safetensors, writeModelFiles } from './tiny-model.js';

test.each([
  ['F32', Float32Array.of(9, 9, 1.5, -2, 0, 2 ** -24)],
  ['F16', Uint16Array.of(9, 9, 0x3e00, 0xc000, 0, 1)],
  ['BF16', Uint16Array.of(9, 9, 0x3fc0, 0xc000, 0, 0x3380)],
])('reads a range of %s rows', async (dtype, values) => {
  const folder = temporaryFolder();
  await writeModelFiles(folder, { file: safetensors({ table: { shape: [3, 2], dtype, values } }) });
  const rows = await withSafetensors(join(folder, 'file'), (tensors) => tensors.read('table', 1, 10));
  expect([...rows]).toEqual([1.5, -2, 0, 2 ** -24]);
});
