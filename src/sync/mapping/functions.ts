import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import type { MappingFunction } from '../../definitions/indexer.js';
import { equalButForCase } from '../../enrich/path.js';
import { quoted, toText } from './scalars.js';

type Convert = (value: unknown) => unknown;
type Parameters = Record<string, unknown>;

interface ParameterRule {
  wanted: string;
  fits(value: unknown): boolean;
}

interface FunctionType {
  parameters?: Record<string, ParameterRule>;
  create(parameters: Parameters): Convert;
}

const SWITCH: ParameterRule = {
  wanted: 'true or false',
  fits: (value) => value === undefined || typeof value === 'boolean',
};

const FUNCTIONS: Record<string, FunctionType> = {
  base64Encode: {
    parameters: { useHttpServerUtilityUrlTokenEncode: SWITCH },
    create: ({ useHttpServerUtilityUrlTokenEncode: isToken }) => onText((text) => toBase64(text, isToken !== false)),
  },
  base64Decode: {
    parameters: { useHttpServerUtilityUrlTokenDecode: SWITCH },
    create: ({ useHttpServerUtilityUrlTokenDecode: isToken }) => onText((text) => fromBase64(text, isToken !== false)),
  },
  extractTokenAtPosition: {
    parameters: {
      delimiter: { wanted: 'a string that is not empty', fits: (value) => typeof value === 'string' && value !== '' },
      position: { wanted: 'a whole number from 0', fits: (value) => Number.isInteger(value) && Number(value) >= 0 },
    },
    create: ({ delimiter, position }) => onText((text) => tokenAt(text, delimiter as string, position as number)),
  },
  jsonArrayToStringCollection: { create: () => toStringCollection },
  urlEncode: { create: () => onText(urlEncode) },
  urlDecode: { create: () => onText(urlDecode) },
  fixedLengthEncode: { create: () => onText((text) => hash('sha256', text)) },
  toJson: { create: () => parseJson },
};

/** Throws a `GristmillError` for an unknown name or parameter. So does the function, for a value it cannot take. */
export function compileMappingFunction({ name, parameters }: MappingFunction): Convert {
  const names = Object.keys(FUNCTIONS);
  const known =
    names.find((one) => equalButForCase(one, name)) ??
    refuse(`there is no mapping function "${name}"; there are ${names.join(', ')}`);
  const convert = FUNCTIONS[known].create(checkedParameters(known, parameters ?? {}));
  return (value) => (value === null || value === undefined ? value : convert(value));
}

function checkedParameters(name: string, given: Parameters): Parameters {
  const rules = FUNCTIONS[name].parameters ?? {};
  const names = Object.keys(rules);
  const parameters: Parameters = {};
  for (const [spelling, value] of Object.entries(given)) {
    const parameter =
      names.find((one) => equalButForCase(one, spelling)) ??
      refuse(`${name} has no parameter "${spelling}"; it takes ${names.join(' and ') || 'none'}`);
    parameters[parameter] = value ?? undefined;
  }
  for (const [parameter, { wanted, fits }] of Object.entries(rules)) {
    if (!fits(parameters[parameter])) refuse(`${name} needs "${parameter}" to be ${wanted}`);
  }
  return parameters;
}

function onText(convert: (text: string) => unknown): Convert {
  return (value) => convert(toText(value));
}

/** A token, as .NET's `UrlTokenEncode` makes it, ends with the count of padding characters left out. */
function toBase64(text: string, isToken: boolean): string {
  const encoded = Buffer.from(text).toString('base64url');
  return isToken && encoded !== '' ? encoded + (-encoded.length & 3) : encoded;
}

function fromBase64(text: string, isToken: boolean): string {
  const encoded = isToken ? text.slice(0, -1) : text.replace(/==?$/, '');
  if (isToken && text !== '' && text.at(-1) !== String(-encoded.length & 3)) {
    const advice = 'For plain base64, set useHttpServerUtilityUrlTokenDecode to false';
    refuse(`${quoted(text)} does not end with the count of its padding. ${advice}`);
  }
  if (/[^\w+/-]/.test(encoded) || encoded.length % 4 === 1) refuse(`${quoted(text)} is not base64`);
  const bytes = Buffer.from(encoded, 'base64');
  return isUtf8(bytes) ? bytes.toString() : refuse(`${quoted(text)} does not decode to UTF-8 text`);
}

function tokenAt(text: string, delimiter: string, position: number): string {
  const tokens = text.split(delimiter);
  return (
    tokens[position] ??
    refuse(`${quoted(text)} has no token at position ${position}; its last is at ${tokens.length - 1}`)
  );
}

/** What a database has already parsed stays as it is. An empty cell has no value. */
function parseJson(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  try {
    return value.trim() === '' ? null : JSON.parse(value);
  } catch (error) {
    return refuse(`${quoted(value)} is not JSON: ${messageOf(error)}`);
  }
}

function toStringCollection(value: unknown): unknown {
  const list = parseJson(value);
  if (list === null || (Array.isArray(list) && list.every((one) => one === null || typeof one === 'string')))
    return list;
  return refuse(`${quoted(value)} is not a JSON array of strings, such as ["red", "blue"]`);
}

/** As .NET's `HttpUtility.UrlEncode`. */
function urlEncode(text: string): string {
  const respelt: Record<string, string> = { '%20': '+', "'": '%27', '~': '%7e' };
  return encodeURIComponent(text.toWellFormed()).replace(/%..|['~]/g, (part) => respelt[part] ?? part.toLowerCase());
}

/** A `%` that starts no escape stands for itself. */
function urlDecode(text: string): string {
  return text.replaceAll('+', ' ').replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Buffer.from(escapes.replaceAll('%', ''), 'hex');
    return isUtf8(bytes) ? bytes.toString() : refuse(`${quoted(escapes)} in ${quoted(text)} is not UTF-8`);
  });
}

function refuse(problem: string): never {
  throw new GristmillError('invalid', problem);
}
