import { GristmillError, messageOf } from '../../../definitions/errors.js';
import type { ParsingSettings } from '../../../definitions/indexer.js';
import type { ParsedDocument } from '../parse.js';
import { failed, type Scan, type TextWindow, TOO_LONG } from '../scan.js';
import { peek, takeValue } from './bounds.js';
import { asDocument, MOST_NAMES_SHOWN, missingRoot, parseJson, stepsOf, valueAt } from './value.js';

export function* jsonLinesDocuments(window: TextWindow, { documentRoot }: ParsingSettings): Scan {
  const steps = stepsOf(documentRoot);
  yield* peek(window);
  const start = yield* window.lookAhead(2 ** 16);
  if (/^\[\s*\{/.test(start) && !start.split('\n', 1)[0].trimEnd().endsWith(']')) {
    throw invalid('the file holds an array, not an object on each line: set parsingMode to jsonArray');
  }
  // Tools such as jq write each object over several lines.
  const isIndented = /^\{ *\n\s*"/.test(start);
  while (yield* peek(window)) {
    const { line } = window;
    const place = `line ${line}`;
    const text = isIndented ? yield* takeValue(window) : yield* window.takeLine();
    if (typeof text !== 'string') {
      yield failed(place, TOO_LONG);
      continue;
    }
    try {
      const root = valueAt(parseJson(text, line), steps);
      if (steps.length === 0 || !Array.isArray(root)) yield { values: asDocument(root), place };
      else
        for (const [index, element] of root.entries()) yield attempt(`${place}, element ${index + 1}`, () => element);
    } catch (error) {
      yield failed(place, messageOf(error));
    }
  }
}

export function* jsonArrayDocuments(window: TextWindow, { documentRoot }: ParsingSettings): Scan {
  if (!(yield* peek(window))) return;
  yield* descend(window, stepsOf(documentRoot));
  if (yield* peek(window)) throw invalid(`more text follows the end of the JSON, on line ${window.line}`);
}

/** Reads the value at the window's start to its end, and gives the elements of the array that `steps` lead to. */
function* descend(window: TextWindow, [step, ...rest]: string[]): Scan {
  const opening = yield* peek(window);
  if (step === undefined && opening !== '[') throw notAnArray(opening, window.line);
  if (step === undefined) return yield* elements(window);
  if (opening !== '[' && opening !== '{') throw missingRoot(step, []);
  const names: string[] = [];
  let isFound = false;
  window.at++;
  for (let index = 0; yield* hasNext(window, opening === '[' ? ']' : '}'); index++) {
    const name = opening === '[' ? String(index) : yield* takeName(window);
    if (names.length < MOST_NAMES_SHOWN) names.push(name);
    if (name === step) yield* descend(window, rest);
    else yield* takeValue(window);
    isFound ||= name === step;
  }
  if (!isFound) throw missingRoot(step, names);
}

function* elements(window: TextWindow): Scan {
  window.at++;
  for (let ordinal = 1; yield* hasNext(window, ']'); ordinal++) {
    const { line } = window;
    const place = `element ${ordinal} on line ${line}`;
    const text = yield* takeValue(window);
    yield text === null ? failed(place, TOO_LONG) : attempt(place, () => parseJson(text, line));
  }
}

function notAnArray(opening: string, line: number): GristmillError {
  if (opening !== '{') return invalid(`line ${line} has "${opening}" where an array should start with "["`);
  const fix = 'Name the array in it with documentRoot, or set parsingMode to json or jsonLines';
  return invalid(`line ${line} starts an object, not an array. ${fix}`);
}

/** Takes the closing bracket if it comes. */
function* hasNext(window: TextWindow, closing: string): Scan<boolean> {
  const next = yield* peek(window);
  if (!next) throw invalid(`the file ends on line ${window.line} without "${closing}": it may have been cut short`);
  if (next === closing) window.at++;
  return next !== closing;
}

function* takeName(window: TextWindow): Scan<string> {
  const { line } = window;
  const text = (yield* peek(window)) === '"' ? yield* takeValue(window) : null;
  if (text === null || (yield* peek(window)) !== ':')
    throw invalid(`it is not valid JSON: a name is expected on line ${line}`);
  window.at++;
  yield* peek(window);
  return parseJson(text, line) as string;
}

function attempt(place: string, read: () => unknown): ParsedDocument {
  try {
    return { values: asDocument(read()), place };
  } catch (error) {
    return failed(place, messageOf(error));
  }
}

function invalid(message: string): GristmillError {
  return new GristmillError('corrupt', message);
}
