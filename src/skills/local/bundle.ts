// Joins a skill's file and its local imports into one text, without running any of it. Children run that text, so
// that an edit during a job cannot put new code's results under the old code's identity.
import { readFile, realpath } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Loader, type Message, type Plugin, transform } from 'esbuild';
import { digestOf } from '../../definitions/digest.js';
import { GristmillError, hasCode } from '../../definitions/errors.js';

const SOURCE_FILE = /\.([cm]?[jt]s|[jt]sx|json)$/;
const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const NAMES_ITS_PLACE = /import\.meta|__dirname|__filename/;
const PASSED_ON = Symbol('passed on');

export interface Bundle {
  code: string;
  extension: '.mjs' | '.cjs';
  /** Covers the text of every local file, and the versions of the packages that they import. */
  identity: string;
}

/** Rejects with the place of a syntax error or a missing import. */
export async function bundleOf(file: string, baseFolder: string): Promise<Bundle> {
  const entry = await realpath(resolve(baseFolder, file)).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
    throw new GristmillError('notFound', `there is no file ${resolve(baseFolder, file)}`);
  });
  const asModule = await buildAs('esm', entry);
  // CommonJS may rely on sloppy mode, which a module lacks.
  return asModule.isCommonJs ? buildAs('cjs', entry) : asModule;
}

async function buildAs(format: 'esm' | 'cjs', entry: string): Promise<Bundle & { isCommonJs: boolean }> {
  const folder = dirname(entry);
  const parts = new Map<string, string>();
  const createsRequire = format === 'esm' ? "(await import('node:module'))" : "module.require('node:module')";
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: folder,
    bundle: true,
    write: false,
    metafile: true,
    format,
    platform: 'node',
    target: `node${process.versions.node}`,
    // Packages resolve as they do in Node.
    mainFields: ['main'],
    conditions: [],
    keepNames: true,
    ignoreAnnotations: true,
    sourcemap: 'inline',
    sourcesContent: false,
    sourceRoot: `${pathToFileURL(folder).href}/`,
    banner: { js: `var require = ${createsRequire}.createRequire(${JSON.stringify(entry)});` },
    logLevel: 'silent',
    plugins: [packagesStayOutside(format, parts), readSources(folder, parts)],
  }).catch((error: BuildFailure) => {
    if (!error.errors) throw error;
    throw new GristmillError(
      'invalid',
      error.errors
        .slice(0, 3)
        .map((one) => describe(one, folder))
        .join('; '),
    );
  });
  return {
    code: outputFiles[0].text,
    extension: format === 'esm' ? '.mjs' : '.cjs',
    identity: digestOf(Object.fromEntries(parts)),
    isCommonJs: Object.values(metafile.outputs).some(
      ({ entryPoint = '' }) => metafile.inputs[entryPoint]?.format === 'cjs',
    ),
  };
}

function describe({ location, text }: Message, folder: string): string {
  return location ? `${resolve(folder, location.file)}:${location.line}:${location.column + 1}: ${text}` : text;
}

/** They may hold native code or files of their own, so they are loaded from where they are. */
function packagesStayOutside(format: 'esm' | 'cjs', parts: Map<string, string>): Plugin {
  return {
    name: 'packages',
    setup(builder) {
      builder.onResolve(
        { filter: /^[^./]|\.node$/ },
        async ({ path: name, kind, importer, resolveDir, pluginData }) => {
          if (pluginData === PASSED_ON || kind === 'entry-point') return undefined;
          const isRequired = kind === 'require-call' || kind === 'require-resolve';
          const isPath = isRequired || (format === 'cjs' && kind === 'import-statement');
          const outside = (path: string) => ({ path: isPath ? path : pathToFileURL(path).href, external: true });
          // The running copy, which a file far from any node_modules could not find.
          if (name === 'gristmill') return outside(createRequire(import.meta.url).resolve('#dist/index.js'));
          const { path } = await builder.resolve(name, { kind, importer, resolveDir, pluginData: PASSED_ON });
          if (path.endsWith('.node')) return outside(path);
          const packageFolder = PACKAGE_FOLDER.exec(path)?.[0];
          if (!packageFolder || path.endsWith('.json')) return undefined;
          parts.set(`package ${name}`, await readFile(join(packageFolder, 'package.json'), 'utf8').catch(() => ''));
          return outside(path);
        },
      );
    },
  };
}

function readSources(folder: string, parts: Map<string, string>): Plugin {
  return {
    name: 'sources',
    setup(builder) {
      builder.onLoad({ filter: SOURCE_FILE }, async ({ path }) => {
        const source = await readFile(path, 'utf8');
        parts.set(relative(folder, path), source);
        const loader = extname(path).replace(/^\.[cm]?/, '') as Loader;
        if (loader === 'json' || !NAMES_ITS_PLACE.test(source)) return { contents: source, loader };
        // A syntax error is left for the build to report.
        return { contents: await withOwnPlace(source, path, loader).catch(() => source), loader };
      });
    },
  };
}

/** The source, with its own path wherever it asks for that, and not the bundle's. */
async function withOwnPlace(source: string, path: string, loader: Loader): Promise<string> {
  const [file, folder, url] = [path, dirname(path), pathToFileURL(path).href].map((text) => JSON.stringify(text));
  const define = {
    __filename: file,
    __dirname: folder,
    'import.meta.filename': file,
    'import.meta.dirname': folder,
    'import.meta.url': url,
  };
  return (await transform(source, { loader, define, sourcefile: path, sourcemap: 'inline', logLevel: 'silent' })).code;
}
