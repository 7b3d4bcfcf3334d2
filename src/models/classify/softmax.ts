/** Scores as probabilities. A temperature above 1 evens them out. */
export function softmax(scores: readonly number[], temperature: number = 1): number[] {
  const highest = Math.max(...scores);
  const weights = scores.map((score) => Math.exp((score - highest) / temperature));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}
