export interface QuantizedRows {
  values: Int8Array;
  /** One per row: a value times its row's scale is the original. */
  scales: Float32Array;
}

/** Rounds each row to whole numbers from `-limit` to `limit`. */
export function quantizeRows(matrix: Float32Array, width: number, limit: number): QuantizedRows {
  const values = new Int8Array(matrix.length);
  const scales = new Float32Array(matrix.length / width);
  for (let row = 0; row < scales.length; row++) {
    const [start, end] = [row * width, (row + 1) * width];
    let largest = 0;
    for (let i = start; i < end; i++) largest = Math.max(largest, Math.abs(matrix[i]));
    const scale = largest / limit || 1;
    scales[row] = scale;
    for (let i = start; i < end; i++) values[i] = Math.floor(matrix[i] / scale + 0.5);
  }
  return { values, scales };
}

export function transpose<Matrix extends Int8Array | Float32Array>(matrix: Matrix, width: number): Matrix {
  const result = matrix.slice() as Matrix;
  const height = matrix.length / width;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) result[column * height + row] = matrix[row * width + column];
  }
  return result;
}
