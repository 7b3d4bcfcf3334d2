export function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  return length > 0 ? vector.map((value) => value / length) : vector;
}

/** A part of a text that fits the model, and how much of the text it holds. */
export interface TextWindow<Input> {
  input: Input;
  weight: number;
}

/** One unit vector per text: the weighted mean of its windows. `embedAll` keeps the order of its inputs. */
export async function embedWindows<Input>(
  texts: TextWindow<Input>[][],
  embedAll: (inputs: Input[]) => Promise<Float32Array[]>,
): Promise<Float32Array[]> {
  const vectors = await embedAll(texts.flat().map((window) => window.input));
  let next = 0;
  return texts.map((windows) => {
    const sum = new Float32Array(vectors[next].length);
    for (const { weight } of windows) {
      const vector = toUnitLength(vectors[next++]);
      for (let i = 0; i < sum.length; i++) sum[i] += vector[i] * Math.max(weight, 1);
    }
    return toUnitLength(sum);
  });
}

export function slicesOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
