/** A replacer for `JSON.stringify`: vectors become lists, and bytes base64. */
export function asJson(this: Record<string, unknown>, name: string, value: unknown): unknown {
  // A Buffer has been through its `toJSON` by now.
  const original = this[name];
  if (original instanceof Uint8Array) return Buffer.from(original).toString('base64');
  return original instanceof Float32Array || original instanceof Float64Array ? Array.from(original) : value;
}
