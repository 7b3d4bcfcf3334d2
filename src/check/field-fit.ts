// Whether a field can take what a path gives. The code that writes fields is asked, with examples of the shape.
import { type FieldDefinition, isVectorField } from '../definitions/index-definition.js';
import { errorAt, type Place, type Remark, warningAt } from '../definitions/schemas/remarks.js';
import { describeShape, type Shape } from '../definitions/shape.js';
import { equalButForCase } from '../enrich/path.js';
import { compileFieldWriter } from '../sync/mapping/field-values.js';
import { attempt } from './attempt.js';
import { elementOf } from './outline.js';
import { vectorSourceOf } from './vector-shapes.js';

const POINT = { type: 'Point', coordinates: [0, 0] };

/** Text that each type of field can take. */
const SPELLINGS = ['1', 'true', '2020-01-01T00:00:00Z', '{}', '[1]', JSON.stringify(POINT)];

/** A value of that shape, down to the members of objects. Null stands for a value that is not known. */
export function exampleOf(shape: Shape, text: string = 'text'): unknown {
  const element = elementOf(shape);
  if (element) return [exampleOf(element, text)];
  if (typeof shape === 'object') return 'coordinates' in shape ? POINT : {};
  return { string: text, number: 1, boolean: true, object: POINT, any: null }[shape as string];
}

export function fieldMisfits(shape: Shape, field: FieldDefinition, place: Place, name: string = field.name): Remark[] {
  if (shape === 'any') return [];
  const vector = vectorSourceOf(shape);
  const { type, dimensions = 0, fields = [] } = field;
  if (vector && isVectorField(field)) {
    if (vector.dimensions === dimensions || (vector.isPadded && vector.dimensions < dimensions)) return [];
    return [
      errorAt(
        place,
        `skill "${vector.skill}" gives ${vector.dimensions} dimensions, and field "${name}" has ${dimensions}`,
      ),
    ];
  }
  const element = elementOf(shape);
  if (element === 'any' && type.startsWith('Collection')) return [];
  const write = compileFieldWriter({ ...field, dimensions: 1, fields: [] });
  const takes = (text?: string): boolean =>
    attempt(place, () => write({ key: '', fields: {}, vectors: {} }, exampleOf(shape, text))).length === 0;
  const given =
    element && (element === 'vector' || vectorSourceOf(element)) ? 'a list of vectors' : describeShape(shape);
  const mismatch = `field "${name}" is of type ${type}, and gets ${given}`;
  if (!takes()) {
    if (SPELLINGS.some(takes))
      return [warningAt(place, `${mismatch}: text that spells no such value fails its document`)];
    const isNested = element && elementOf(element) && type.startsWith('Collection');
    const remedy = isVectorField(field)
      ? '. An index projection gives each an entry'
      : '. A path that ends in /* flattens lists';
    return [errorAt(place, `${mismatch}${isNested ? remedy : ''}`)];
  }
  const object = element ?? shape;
  return (typeof object === 'object' ? Object.entries(object) : []).flatMap(([member, memberShape]) => {
    const subfield = fields.find((one) => equalButForCase(one.name, member));
    return subfield ? fieldMisfits(memberShape, subfield, place, `${name}/${subfield.name}`) : [];
  });
}
