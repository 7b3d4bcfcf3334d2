import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { PDFDocument } from 'pdf-lib';
import { afterAll, beforeAll, expect, test } from 'vitest';

const checkout = resolve(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'gristmill-package-'));
const project = join(scratch, 'project');
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

let packed: { filename: string; files: { path: string }[] };

async function run(command: string, args: string[], cwd = project, extra = {}): Promise<string> {
  // `npm run` exports the checkout's location and settings, which a user's shell would not have.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|ONNXRUNTIME_|NODE_PATH$)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), ...extra };
  return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

/**
 * Offers the checkout's SQLite binary to the driver's install script as it would download it, which saves compiling
 * it again. The script takes it only for the same version, Node ABI and platform.
 */
async function offerBuiltDriver(): Promise<Record<string, string>> {
  const driver = join(checkout, 'node_modules/better-sqlite3');
  const binary = 'build/Release/better_sqlite3.node';
  if (!existsSync(join(driver, binary))) return {};
  const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`;
  const archive = `better-sqlite3-v${readJson(driver, 'package.json').version}-${target}.tar.gz`;
  await run('tar', ['-czf', join(scratch, archive), binary], driver);
  return { npm_config_better_sqlite3_local_prebuilds: scratch };
}

async function pdfOf(text: string): Promise<Uint8Array> {
  const pdf = await PDFDocument.create();
  pdf.addPage().drawText(text, { x: 50, y: 700, size: 12 });
  return pdf.save();
}

beforeAll(async () => {
  mkdirSync(join(project, 'documents'), { recursive: true });
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  writeFileSync(join(project, 'documents/garden.md'), '# Garden\n\nWater the tomatoes every morning in summer.\n');
  writeFileSync(join(project, 'documents/terms.pdf'), await pdfOf('Invoices are payable within thirty days.'));

  const report = await run('npm', ['pack', '--json', '--pack-destination', scratch], checkout);
  [packed] = Object.values<typeof packed>(JSON.parse(report));
  await run('npm', ['install', join(scratch, packed.filename)], project, await offerBuiltDriver());
}, 1_800_000);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('the tarball holds the build, the docs and the runtime with its licence, and nothing else', () => {
  const paths = packed.files.map(({ path }) => path);
  const isBuilt = (path: string) =>
    existsSync(join(checkout, path.replace(/^dist\/(.*?)(\.d\.ts|\.js)$/, 'src/$1.ts'))) && !/\/\./.test(path);
  const expected = /^(package\.json|LICENSE|[A-Z]+\.md|docs\/.*|vendor\/(node_modules\/)?onnxruntime-.*)$/;
  expect(paths.filter((path) => !expected.test(path) && !(/^dist\/.*\.(js|ts)$/.test(path) && isBuilt(path)))).toEqual(
    [],
  );
  expect(paths).toContain('vendor/onnxruntime-LICENSE.txt');
  expect(paths.filter((path) => /cuda|tensorrt|\/script\//i.test(path))).toEqual([]);
});

test('npm installs no ONNX Runtime of its own, and runs no install script but the known ones', () => {
  const installed = Object.entries<any>(readJson(project, 'package-lock.json').packages);
  const known = Object.keys(readJson(checkout, 'package.json').allowScripts).map((name) => `node_modules/${name}`);
  const unwanted = installed.filter(
    ([path, { hasInstallScript }]) => path.includes('onnxruntime') || (hasInstallScript && !known.includes(path)),
  );
  expect(unwanted).toEqual([]);
});

test('the installed command ingests with the default model, and searches by meaning', async () => {
  const gristmill = async (...args: string[]) =>
    JSON.parse(await run(join(project, 'node_modules/.bin/gristmill'), [...args, '--data', 'cli-data', '--json']));
  expect(await gristmill('ingest', 'documents')).toMatchObject({ added: 2, failed: 0, errors: [] });
  const { hits } = await gristmill('search', 'when is the bill due', '--mode', 'vector');
  expect(hits.map(({ source }: { source: string }) => basename(source))).toEqual(['terms.pdf', 'garden.md']);
});

test('a TypeScript program compiles against the installed library, and runs', async () => {
  const program = `
    import { Gristmill, type Hit } from 'gristmill';
    const mill = await Gristmill.open({ data: 'library-data' });
    await mill.ingest('documents');
    const { hits }: { hits: Hit[] } = await mill.search('tomatoes');
    // @ts-expect-error: the types are real, not \`any\`.
    hits[0].score satisfies string;
    console.log(hits[0].source);
    await mill.close();
  `;
  writeFileSync(join(project, 'main.ts'), program);
  const types = ['--types', 'node', '--typeRoots', join(checkout, 'node_modules/@types')];
  await run(join(checkout, 'node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', ...types, 'main.ts']);
  expect(basename((await run(process.execPath, ['main.js'])).trim())).toBe('garden.md');
});

test.each(['package-lock.json', 'vendor/package-lock.json'])('%s names no registry', (file) => {
  expect(Object.values<any>(readJson(checkout, file).packages).filter(({ resolved }) => resolved)).toEqual([]);
});
