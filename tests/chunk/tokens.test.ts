import fc from 'fast-check';
import { expect, it } from 'vitest';
import { estimatedBudget } from '../../src/definitions/tokens.js';

const { countTokens } = estimatedBudget(100);

it.each([
  [' \n\t', 0],
  ['the cat sat', 3],
  ['Hello, world!', 4],
  ['internationalization', 3],
  ['f(x)=[1]', 8],
  ['1234567890', 4],
  ['東京タワー', 5],
  ['한국어', 7],
  ['😀', 1],
])('estimates %j at %i tokens', (text, tokens) => {
  expect(countTokens(text)).toBe(tokens);
});

it('adds up over white space', () => {
  const text = fc.string({ unit: 'binary' });
  const property = fc.property(text, text, (left, right) => {
    expect(countTokens(`${left} ${right}`)).toBe(countTokens(left) + countTokens(right));
  });
  fc.assert(property, { seed: 1 });
});
