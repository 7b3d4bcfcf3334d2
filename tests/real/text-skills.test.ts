import { expect, test } from 'vitest';
import { analyse } from '../text-skills/support.js';

test('the default sentiment model reads its six languages and no other', async () => {
  const { results, warnings } = await analyse('V3.SentimentSkill', ['sentiment'], {}, [
    'The room was spotless and the staff were wonderful.',
    'The room was filthy and nobody cared.',
    'The hotel was okay, nothing special.',
    'Das Zimmer war schmutzig und das Personal sehr unfreundlich.',
    '部屋はとてもきれいで、スタッフも親切でした。',
  ]);
  expect(results.map(({ sentiment }) => sentiment)).toEqual(['positive', 'negative', 'neutral', 'negative', undefined]);
  expect(warnings).toContain('Text in "ja" gets no output');
});

test('the default name model finds people, places and organizations', async () => {
  const text = "Contoso Corporation was founded by Jean-Luc Martin and Siobhan O'Neil in New York.";
  const { results } = await analyse('V3.EntityRecognitionSkill', ['persons', 'organizations', 'locations'], {}, [text]);
  expect(results).toEqual([
    { persons: ['Jean-Luc Martin', "Siobhan O'Neil"], organizations: ['Contoso Corporation'], locations: ['New York'] },
  ]);
});

test('names are masked in any letter case', async () => {
  const texts = [
    'Please ask Sarah Kowalski about it.',
    'please ask sarah kowalski about it.',
    'PLEASE ASK SARAH KOWALSKI ABOUT IT.',
  ];
  const { results } = await analyse('PIIDetectionSkill', ['maskedText'], { maskingMode: 'replace' }, texts);
  expect(results.map(({ maskedText }) => maskedText)).toEqual(
    texts.map((text) => text.replace(/sarah kowalski/i, '*'.repeat(14))),
  );
});
