import { GristmillError } from '../../definitions/errors.js';

const MAX_KEY_LENGTH = 1024;

/** Azure's rule, so that every document can be served through its API. */
export function checkedKey(value: unknown, field: string): string {
  const key = typeof value === 'number' ? String(value) : (value ?? '');
  if (typeof key !== 'string' || key === '') {
    throw new GristmillError(
      'invalid',
      `the key field "${field}" has ${key === '' ? 'no value' : 'a value that is not text'}`,
    );
  }
  if (key.length <= MAX_KEY_LENGTH && /^[A-Za-z0-9=-][\w=-]*$/.test(key)) return key;
  const rule = `up to ${MAX_KEY_LENGTH} letters, digits, -, = and, after the first, _`;
  const advice = key.length > MAX_KEY_LENGTH ? 'fixedLengthEncode' : 'base64Encode';
  throw new GristmillError(
    'invalid',
    `"${key.slice(0, 200)}" cannot be a key, which has ${rule}. Map "${field}" with ${advice}`,
  );
}
