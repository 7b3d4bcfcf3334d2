/** Reads `gristmill.json`. It throws a `DefinitionError`. */
export function readSettings(
  _file: string,
  _bytes: Buffer,
): { mount?: Record<string, string>; model?: Record<string, string> } {
  throw new Error('not written');
}
