/** Remembers what `make` gives. An `import()` needs it where it runs for every file: each call resolves the path anew. */
export function once<Value extends object>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= make();
    return value;
  };
}
