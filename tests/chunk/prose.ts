/** Writes the same made-up prose for the same seed. */
export class Prose {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  words(count: number): string {
    const syllable = (): string => 'bdgklmnrst'[this.below(10)] + 'aeiou'[this.below(5)];
    const word = (): string => Array.from({ length: 1 + this.below(4) }, syllable).join('');
    return Array.from({ length: count }, word).join(' ');
  }

  sentences(count: number): string {
    return Array.from({ length: count }, () => `The ${this.words(6 + this.below(14))}.`).join(' ');
  }
}
