import { GristmillError } from '../../definitions/errors.js';
import {
  type ElementType,
  type Entry,
  type FieldDefinition,
  type FieldValue,
  isVectorField,
} from '../../definitions/index-definition.js';
import { equalButForCase } from '../../enrich/path.js';
import { isList, isRecord } from '../../enrich/tree.js';
import { toDate } from './dates.js';
import { Misfit, misfit, quoted, toBoolean, toDouble, toInteger, toText } from './scalars.js';

/** Puts a node's value, which is not null, into an entry as the field's type. It throws if the value does not fit. */
export type FieldWriter = (entry: Entry, value: unknown) => void;

type Converter<Result = FieldValue> = (value: unknown) => Result;

/** How a CSV file says that a cell has no value. */
const NO_VALUE = /^\s*(?:null\s*)?$/i;
const WKT_POINT = /^(?:SRID=4326;)?POINT ?\( ?(\S+) ([^\s)]+) ?\)$/i;
const POINT_CRS = { type: 'name', properties: { name: 'EPSG:4326' } };
/** The whole numbers of each narrow vector type lie from minus this to just below it. */
const VECTOR_LIMITS: Record<string, number> = { 'Collection(Edm.SByte)': 2 ** 7, 'Collection(Edm.Int16)': 2 ** 15 };

const SIMPLE_CONVERTERS: Record<Exclude<ElementType, 'Edm.ComplexType'>, Converter> = {
  'Edm.String': toText,
  'Edm.Int32': (value) => toInteger(value, 32),
  'Edm.Int64': (value) => toInteger(value, 64),
  'Edm.Double': toDouble,
  'Edm.Boolean': toBoolean,
  'Edm.DateTimeOffset': toDate,
  'Edm.GeographyPoint': toPoint,
};

export function compileFieldWriter(field: FieldDefinition): FieldWriter {
  const { name, retrievable } = field;
  if (!isVectorField(field)) {
    const convert = fieldConverter(field, name);
    return (entry, value) => {
      entry.fields[name] = convert(value);
    };
  }
  const convert = guarded(field, name, (value) => toVector(value, field));
  return (entry, value) => {
    const vector = convert(value);
    if (!vector) return;
    const direction = directionOf(vector);
    if (direction) entry.vectors[name] = direction;
    if (retrievable) entry.fields[name] = Array.from(vector);
  };
}

/** `path` names a subfield as a filter does: `Address/City`. */
function fieldConverter(field: FieldDefinition, path: string): Converter {
  if (field.type === 'Edm.String') return toText;
  const type = field.type.replace(/^Collection\((.*)\)$/, '$1') as ElementType;
  const convert = type === 'Edm.ComplexType' ? complexConverter(field, path) : SIMPLE_CONVERTERS[type];
  const element = type === 'Edm.String' ? toText : guarded(field, path, convert);
  if (type === field.type) return element;
  return guarded(field, path, (value) => {
    const list = parsedIfJson(value, '[');
    const converted: FieldValue[] = [];
    for (const one of isList(list) ? list : [value]) {
      const result = one === null || one === undefined ? null : element(one);
      if (result !== null) converted.push(result);
    }
    return converted;
  });
}

/** Gives null for an empty cell, and names the field and the value where that does not fit. */
function guarded<Result>(
  { type }: FieldDefinition,
  path: string,
  convert: Converter<Result>,
): Converter<Result | null> {
  return (value) => {
    try {
      return typeof value === 'string' && NO_VALUE.test(value) ? null : convert(value);
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      throw new GristmillError('invalid', `field "${path}" (${type}): ${quoted(value)} ${error.message}`);
    }
  };
}

function complexConverter({ fields = [] }: FieldDefinition, path: string): Converter {
  const members = fields.map((member) => ({
    name: member.name,
    convert: fieldConverter(member, `${path}/${member.name}`),
  }));
  return (value) => {
    const given = parsedIfJson(value, '{');
    if (isList(given)) misfit('is a list, where one object belongs. A path that ends in /* flattens lists');
    if (!isRecord(given)) misfit('is not an object');
    const converted: Record<string, FieldValue> = {};
    for (const { name, convert } of members) {
      const spelling = Object.hasOwn(given, name) ? name : Object.keys(given).find((one) => equalButForCase(one, name));
      const member = spelling === undefined ? undefined : given[spelling];
      if (member !== undefined && member !== null) converted[name] = convert(member);
    }
    return converted;
  };
}

/** CSV cells and SQL columns hold lists and objects as JSON text. Other text stays as it is. */
function parsedIfJson(value: unknown, opening: '[' | '{'): unknown {
  if (typeof value !== 'string' || !value.trimStart().startsWith(opening)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function toPoint(value: unknown): FieldValue {
  const given = parsedIfJson(value, '{');
  const isGeoJson = isRecord(given) && equalButForCase('Point', String(given.type));
  const written = typeof given === 'string' ? WKT_POINT.exec(given.trim().replace(/\s+/g, ' ')) : null;
  const coordinates = isGeoJson ? given.coordinates : written?.slice(1).map(Number);
  if (!Array.isArray(coordinates) || coordinates.length < 2 || !coordinates.every(Number.isFinite)) {
    misfit('is not a point such as POINT(-122.1 47.6) or {"type": "Point", "coordinates": [-122.1, 47.6]}');
  }
  const [longitude, latitude] = coordinates as number[];
  if (Math.abs(longitude) > 180 || Math.abs(latitude) > 90) misfit('is not on Earth; the longitude comes first');
  return { type: 'Point', coordinates: [longitude, latitude], crs: POINT_CRS };
}

/** Null for an empty list. */
function toVector(value: unknown, { type, dimensions, model }: FieldDefinition): ArrayLike<number> | null {
  const vector = parsedIfJson(value, '[') as ArrayLike<number>;
  if (!isList(vector)) misfit('is not a list of numbers');
  if (vector.length === 0) return null;
  if (isList(vector[0]))
    misfit('is a list of vectors, and the field holds one. An index projection gives each an entry');
  const limit = VECTOR_LIMITS[type];
  for (let at = 0; at < vector.length; at++) {
    const number = vector[at];
    if (typeof number !== 'number' || !Number.isFinite(Math.fround(number))) misfit('is not a list of finite numbers');
    if (limit && !(Number.isInteger(number) && number >= -limit && number < limit)) {
      misfit(`has ${number}, which is not a whole number from ${-limit} to ${limit - 1}`);
    }
  }
  const wanted = dimensions ?? model?.dimensions ?? vector.length;
  if (vector.length === wanted) return vector;
  if (vector.length > wanted || !model) misfit(`has ${vector.length} dimensions, and the field has ${wanted}`);
  return Array.from({ length: wanted }, (_, at) => vector[at] ?? 0);
}

/** A vector of zeros has none, and is near nothing. */
function directionOf(vector: ArrayLike<number>): Float32Array | undefined {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += vector[at] ** 2;
  if (squares === 0) return undefined;
  const direction = vector instanceof Float32Array ? vector : Float32Array.from(vector);
  return Math.abs(squares - 1) < 1e-6 ? direction : direction.map((number) => number / Math.sqrt(squares));
}
