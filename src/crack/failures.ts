import { GristmillError } from '../definitions/errors.js';

export function unsupportedType(): GristmillError {
  return new GristmillError('unsupported', 'unsupported type of file');
}

export function needsPassword(): GristmillError {
  return new GristmillError('encrypted', 'the file is encrypted: it needs a password');
}
