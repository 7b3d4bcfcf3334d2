import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Entry, FieldDefinition } from '../../src/definitions/index-definition.js';
import { compileFieldWriter } from '../../src/sync/mapping/field-values.js';
import { compileMappingFunction } from '../../src/sync/mapping/functions.js';
import { Project } from '../support/definitions.js';

function written(type: string, value: unknown, rest: Partial<FieldDefinition> = {}): Entry {
  const entry: Entry = { key: 'k', fields: {}, vectors: {} };
  compileFieldWriter({ name: 'f', type: type as never, ...rest })(entry, value);
  return entry;
}

const point = { type: 'Point', coordinates: [-122.1, 47.6], crs: { type: 'name', properties: { name: 'EPSG:4326' } } };
const DAY = '2024-03-31T00:00:00.000Z';
const AFTERNOON = '2024-03-31T14:30:00.000Z';

describe('field types', () => {
  test.each<[string, unknown, unknown[]]>([
    ['Edm.String', '', ['']],
    ['Edm.String', '12', [12, 12n]],
    ['Edm.String', '[{"v":[1],"data":"AQ=="}]', [[{ v: Float32Array.of(1), data: Buffer.of(1) }]]],
    ['Edm.Int32', null, ['', '  ', 'NULL']],
    [
      'Edm.Int32',
      1234,
      [1234, ' 1234 ', '+1234', '01234', '1234.0', '1234,0', '1.234e3', '1 234', "1'234", '1,234.00'],
    ],
    ['Edm.Int32', -1234567, ['-1,234,567', '−1.234.567', '-12,34,567']],
    ['Edm.Int32', -2147483648, ['-2147483648']],
    ['Edm.Int64', 9007199254740991, ['9007199254740991']],
    ['Edm.Int64', '9223372036854775807', ['9223372036854775807', 9223372036854775807n]],
    [
      'Edm.Double',
      1234.5,
      [1234.5, '1234.5', '1234,5', '1,234.50', '1.234,50', '1\u00a0234,5', '$1,234.50', '1234,50 €', '1.2345E+3'],
    ],
    ['Edm.Double', -7.5, ['(7.5)', '($7.50)', '7,5-', '－７．５']],
    ['Edm.Double', 0.125, ['0,125', '.125']],
    ['Edm.Double', '-INF', [-Infinity, '-INF']],
    ['Edm.Boolean', true, [true, 1, 'TRUE', ' yes', 'Y', '1', 'WAHR']],
    ['Edm.Boolean', false, [false, 0, 'False', 'no', '0']],
    [
      'Edm.DateTimeOffset',
      DAY,
      [
        new Date(DAY),
        '2024-03-31',
        '2024/3/31',
        '20240331',
        '31.03.2024',
        '3/31/2024',
        '31/03/2024',
        '31-Mar-2024',
        'March 31st, 2024',
        'Sunday, 31 March 2024',
        '3/31/2024 12:00 AM',
      ],
    ],
    [
      'Edm.DateTimeOffset',
      AFTERNOON,
      [
        '2024-03-31T14:30',
        '2024-03-31 14:30:00.0000000 +00:00',
        '2024-03-31T16:30:00+02',
        '2024-04-01T00:00+0930',
        '20240331T143000Z',
        '3/31/2024 2:30:00 PM',
        'Sun, 31 Mar 2024 14:30:00 GMT',
        '2024-03-31 14:30:00 UTC',
      ],
    ],
    ['Edm.DateTimeOffset', '2024-04-03T00:00:00.000Z', ['03.04.2024']],
    ['Edm.DateTimeOffset', '0001-04-04T00:00:00.000Z', ['04/04/0001']],
    [
      'Edm.GeographyPoint',
      point,
      [point, 'POINT(-122.1 47.6)', 'point ( -122.1  47.6 )', '{"type":"Point","coordinates":[-122.1,47.6]}'],
    ],
    ['Collection(Edm.String)', ['a, b'], ['a, b', ['a, b', null], ' ["a, b"]']],
    ['Collection(Edm.String)', ['[draft] a'], ['[draft] a']],
    ['Collection(Edm.String)', ['["a"]', '{"b":1}'], [[['a'], { b: 1 }]]],
    ['Collection(Edm.Int32)', [1, 2], ['[1, 2]', ['1', '', 2]]],
  ])('%s takes %j in each spelling', (type, expected, spellings) => {
    for (const value of spellings) expect(written(type, value).fields.f, String(value)).toEqual(expected);
  });

  test.each<[string, unknown, string]>([
    ['Edm.Double', '1,234', 'field "f" (Edm.Double): "1,234" could mean 1234 or 1.234'],
    ['Edm.Int32', '1.000', 'could mean 1000 or 1'],
    ['Edm.Int32', '4.5', 'is not a whole number'],
    ['Edm.Int32', '1.00000000000000000001', 'is not a whole number'],
    ['Edm.Int32', 2147483648, 'is outside the range -2147483648 to 2147483647'],
    ['Edm.Int64', '9223372036854775808', 'is outside the range'],
    ['Edm.Int64', 2 ** 60, 'may have lost digits'],
    ['Edm.Int64', '1.23457E+17', 'may have lost digits'],
    ['Edm.Double', '12%', 'is a percentage'],
    ['Edm.Double', '0x10', 'is not a number'],
    ['Edm.Double', '1,23,4', 'is not a number'],
    ['Edm.Double', [1], '[1] is not a number'],
    ['Edm.Boolean', 'maybe', 'is not true or false'],
    ['Edm.DateTimeOffset', '03/04/2024', 'could have the day or the month first'],
    ['Edm.DateTimeOffset', '3/31/24', 'year of two digits'],
    ['Edm.DateTimeOffset', '2023-02-29', 'is not a day of the calendar'],
    ['Edm.DateTimeOffset', '31 Room 2024', 'is not a day of the calendar'],
    ['Edm.DateTimeOffset', '2024-03-31 25:00', 'is not a time of day'],
    ['Edm.DateTimeOffset', '2024-03-31 14:30 CST', 'is not a date'],
    ['Edm.DateTimeOffset', '45382', 'is a number'],
    ['Edm.GeographyPoint', 'POINT(47.6 -122.1)', 'the longitude comes first'],
    ['Edm.GeographyPoint', '47.6, -122.1', 'is not a point'],
    ['Collection(Edm.Int32)', [1, 'two'], '"two" is not a number'],
  ])('%s refuses %j', (type, value, message) => expect(() => written(type, value)).toThrow(message));

  test('what JavaScript writes comes back the same', () => {
    const dates = fc.date({ min: new Date('0000-01-01'), max: new Date('+020000-01-01'), noInvalidDate: true });
    const property = fc.property(
      dates,
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      (date, double, integer) => {
        expect(written('Edm.DateTimeOffset', date.toJSON()).fields.f).toBe(date.toJSON());
        expect(String(written('Edm.Double', String(double)).fields.f)).toBe(String(double));
        expect(String(written('Edm.Int64', String(integer)).fields.f)).toBe(String(integer));
      },
    );
    fc.assert(property, { seed: 1 });
  });

  test('a complex value keeps the members that the field has, in any letter case', () => {
    const fields: FieldDefinition[] = [
      { name: 'Beds', type: 'Edm.Int32' },
      { name: 'constructor', type: 'Edm.String' },
    ];
    const rooms = (value: unknown) => written('Collection(Edm.ComplexType)', value, { fields }).fields.f;
    for (const value of [[{ beds: '2', view: 'sea' }], '[{"Beds": 2}]', { BEDS: 2 }])
      expect(rooms(value)).toEqual([{ Beds: 2 }]);
    expect(() => rooms([{ beds: 'two' }])).toThrow('field "f/Beds" (Edm.Int32): "two"');
    expect(() => rooms([[{ beds: 2 }]])).toThrow('ends in /*');
  });

  test('a vector is stored at unit length, and padded only if the model of its field gave it', () => {
    const type = 'Collection(Edm.Single)';
    const model = { reference: 'm', identity: 'm', dimensions: 2, details: {} };
    expect(written(type, [3, 4], { dimensions: 3, model, retrievable: true })).toMatchObject({
      fields: { f: [3, 4, 0] },
      vectors: { f: Float32Array.of(0.6, 0.8, 0) },
    });
    expect(written(type, '[0, 2]', { dimensions: 2 })).toEqual({
      key: 'k',
      fields: {},
      vectors: { f: Float32Array.of(0, 1) },
    });
    expect(written(type, [0, 0], { dimensions: 2 }).vectors).toEqual({});
    expect(() => written(type, [3, 4], { dimensions: 3 })).toThrow('has 2 dimensions, and the field has 3');
    expect(() => written(type, [3, 4], { dimensions: 1, model })).toThrow('has 2 dimensions');
    expect(() => written(type, [1, null], { dimensions: 2 })).toThrow('finite numbers');
    expect(() => written(type, [[1], [2]], { dimensions: 2 })).toThrow('is a list of vectors');
    expect(() => written('Collection(Edm.SByte)', [128], { dimensions: 1 })).toThrow('from -128 to 127');
  });
});

describe('mapping functions', () => {
  const call = (name: string, value: unknown, parameters?: Record<string, unknown>) =>
    compileMappingFunction({ name, parameters })(value);

  test.each<[string, unknown, unknown, Record<string, unknown>?]>([
    ['base64Encode', '00>00?00', 'MDA-MDA_MDA1'],
    ['BASE64ENCODE', 123, 'MTIz0'],
    ['base64Encode', '00>00?00', 'MDA-MDA_MDA', { useHttpServerUtilityUrlTokenEncode: false }],
    ['base64Decode', 'MDA+MDA/MDA=', '00>00?00', { useHttpServerUtilityUrlTokenDecode: false }],
    ['extractTokenAtPosition', 'Jane  Doe', 'Doe', { delimiter: ' ', position: 2 }],
    ['jsonArrayToStringCollection', '["red", "blue"]', ['red', 'blue']],
    ['jsonArrayToStringCollection', '', null],
    ['urlEncode', "<Hé o'>", '%3cH%c3%a9+o%27%3e'],
    ['urlDecode', '%3CH%c3%a9+100%', '<Hé 100%'],
    ['toJson', '{"a": [1]}', { a: [1] }],
    ['urlEncode', null, null],
  ])('%s of %j', (name, value, expected, parameters) => expect(call(name, value, parameters)).toEqual(expected));

  test('decoding undoes encoding, and fixedLengthEncode gives a valid key', () => {
    const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      expect(call('base64Decode', call('base64Encode', text))).toBe(text);
      expect(call('urlDecode', call('urlEncode', text))).toBe(text);
      expect(call('fixedLengthEncode', text)).toMatch(/^[0-9a-f]{64}$/);
    });
    fc.assert(property, { seed: 2 });
  });

  test.each<[string, unknown, string, Record<string, unknown>?]>([
    ['constructor', '', 'there is no mapping function "constructor"'],
    ['urlEncode', '', 'has no parameter "space"', { space: '+' }],
    ['base64Encode', '', 'to be true or false', { useHttpServerUtilityUrlTokenEncode: 'no' }],
    ['extractTokenAtPosition', '', 'needs "position"', { delimiter: ' ' }],
    ['extractTokenAtPosition', 'Jane', '"Jane" has no token at position 1', { delimiter: ' ', position: 1 }],
    ['base64Decode', 'MDA-MDA_MDA', 'set useHttpServerUtilityUrlTokenDecode to false'],
    ['base64Decode', '_w2', 'does not decode to UTF-8'],
    ['urlDecode', 'caf%e9', 'is not UTF-8'],
    ['jsonArrayToStringCollection', '[1]', 'is not a JSON array of strings'],
    ['toJson', '{a}', 'is not JSON'],
  ])('%s refuses %j: %s', (name, value, message, parameters) =>
    expect(() => call(name, value, parameters)).toThrow(message),
  );
});

test('a value that does not fit fails its own row, by name', async () => {
  const project = await Project.open(
    {
      configuration: { parsingMode: 'delimitedText', firstLineContainsHeaders: true },
      fields: { day: 'Edm.DateTimeOffset', price: 'Edm.Double' },
    },
    { 'sales.csv': 'id,Day,Price\na,31/03/2024,"1,234.50"\nb,03/04/2024,1\nc,,\n' },
  );
  const { errors } = await project.run();
  expect(errors).toEqual([
    { id: expect.stringContaining('sales.csv'), message: expect.stringMatching(/"day".*"03\/04\/2024"/) },
  ]);
  expect(await project.entries()).toEqual([
    { id: 'a', day: DAY, price: 1234.5 },
    { id: 'c', day: null, price: null },
  ]);
});
