import { GristmillError, messageOf } from '../definitions/errors.js';
import { DocumentBuilder } from './builder.js';
import type { CrackRequest, ImageMode } from './cracker.js';
import { supportOf } from './detect.js';
import { DEFAULT_FIT, type Extraction, type ExtractionOptions } from './extraction.js';
import { unsupportedType } from './failures.js';
import type { Format, Reading } from './format.js';
import { FORMATS } from './formats/registry.js';
import { identify } from './identify.js';
import { InputFile } from './input-file.js';
import { detectLanguages } from './language.js';
import { ExpansionBudget, LIMITS, LimitError } from './limits.js';

const KEPT_VERBATIM: Format[] = [FORMATS.csv, FORMATS.json, FORMATS.markdown];

/** What a file shares with the files inside it. */
interface Task {
  images: ImageMode;
  options?: ExtractionOptions;
  budget: ExpansionBudget;
  reportProgress(): void;
}

/** Cracks a file in this process, with no time or memory limit. `Cracker` adds those. */
export async function crack(request: CrackRequest, reportProgress: () => void = () => {}): Promise<Extraction> {
  const { images, options } = request;
  const task = { images, options, budget: new ExpansionBudget(), reportProgress: throttled(reportProgress) };
  const { document, format } = await readFile(request.name, request.bytes, task, 0);
  if (images === 'all' && document.images.length > 0) {
    const { normalizeImages } = await import('./images/normalize.js');
    await normalizeImages(document, options?.fit ?? DEFAULT_FIT, task.reportProgress);
  }
  if (format.isCode) return document;
  const languages = detectLanguages(document.content);
  if (languages.language) document.metadata.language = languages.language;
  return { ...document, ...languages };
}

async function readFile(
  name: string,
  bytes: Uint8Array,
  task: Task,
  depth: number,
): Promise<{ document: Extraction; format: Format }> {
  if (depth > LIMITS.nesting) throw new LimitError(`files are nested deeper than the limit of ${LIMITS.nesting}`);
  const { options = {} } = task;
  const isExtracted = depth === 0 && task.options !== undefined;
  const out = new DocumentBuilder(task.images);
  if (bytes.length === 0 && isExtracted) return { document: await out.finish(), format: FORMATS.text };
  if (bytes.length === 0) throw new GristmillError('empty', 'the file is empty');
  const file = new InputFile(name, bytes, task.budget, isExtracted ? options : undefined);
  const failures: GristmillError[] = [];

  const embed: Reading['embed'] = async (memberName, load) => {
    task.reportProgress();
    try {
      if (supportOf(memberName) === 'unsupported') throw unsupportedType();
      out.append(memberName, (await readFile(memberName, await load(), task, depth + 1)).document);
    } catch (error) {
      if (error instanceof LimitError) throw error;
      const { code, message } = asFailure(error);
      failures.push(new GristmillError(code, `${memberName}: ${message}`));
      out.warn(`${memberName}: ${message}`);
    }
  };

  const format = await identify(file).catch(rethrowAsFailure);
  const { read } = await (options.isVerbatim && KEPT_VERBATIM.includes(format) ? FORMATS.text : format).load();
  out.describe({ content_type: format.contentType });
  try {
    await read({ file, out, options, embed, reportProgress: task.reportProgress });
  } catch (error) {
    rethrowAsFailure(error);
  }
  if (isExtracted) out.describe({ content_encoding: file.choice?.encoding.toUpperCase() });
  for (const warning of file.choice?.warnings ?? []) out.warn(warning);
  const document = await out.finish();
  if (document.needsOcr || document.images.length > 0 || /\S/.test(document.content)) return { document, format };
  const serious = failures.find(({ code }) => code !== 'unsupported' && code !== 'empty');
  if (isExtracted && !serious) return { document, format };
  throw serious ?? failures[0] ?? new GristmillError('empty', 'the file is empty: it holds no text');
}

/** Parser libraries throw all manner of errors at damaged input. */
function asFailure(error: unknown): GristmillError {
  if (error instanceof GristmillError) return error;
  return new GristmillError('corrupt', `the file is corrupt (${messageOf(error)})`, { cause: error });
}

function rethrowAsFailure(error: unknown): never {
  throw asFailure(error);
}

/** A message for every page would cost more than reading it. */
function throttled(report: () => void): () => void {
  let last = performance.now();
  return () => {
    if (performance.now() - last < 100) return;
    last = performance.now();
    report();
  };
}
