// For each labelled set: the skill to run on it, and how to score what the skill gave.
import { stem } from 'porter2';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const share = (items, holds) => mean(items.map((item) => (holds(item) ? 1 : 0)));

function f1(right, given, expected) {
  return given + expected === 0 ? 0 : (2 * right) / (given + expected);
}

function countShared(given, expected) {
  return given.filter((one) => expected.includes(one)).length;
}

function scoreLanguages(rows) {
  return {
    accuracy: share(rows, ({ label, got }) => got.languageCode === label),
    'mean score': mean(rows.map(({ got }) => got.score ?? 0)),
  };
}

function scoreSentiment(rows) {
  const f1Of = (polarity) => {
    const given = rows.filter(({ got }) => got.sentiment === polarity);
    const count = (some) => some.filter(({ label }) => label === polarity).length;
    return f1(count(given), given.length, count(rows));
  };
  const isOpposite = ({ label, got }) => [label, got.sentiment].sort().join() === 'negative,positive';
  return {
    accuracy: share(rows, ({ label, got }) => got.sentiment === label),
    'macro F1': mean(['positive', 'neutral', 'negative'].map(f1Of)),
    opposite: share(rows, isOpposite),
  };
}

function scoreKeyPhrases(rows) {
  const stemmed = (phrases) => [
    ...new Set(
      phrases.map((one) =>
        one
          .toLowerCase()
          .split(/[\s-]+/)
          .map(stem)
          .join(' '),
      ),
    ),
  ];
  const scores = rows.map(({ phrases, got }) => {
    const [given, expected] = [stemmed(got.keyPhrases ?? []), stemmed(phrases)];
    return f1(countShared(given, expected), given.length, expected.length);
  });
  return { 'F1 at 10': mean(scores) };
}

function scoreNames(rows) {
  const keysOf = (list) => rows.flatMap((row, index) => list(row).map((parts) => [index, ...parts].join()));
  const given = keysOf(({ got }) => (got.namedEntities ?? []).map((one) => [one.category, one.offset, one.length]));
  const expected = keysOf(({ spans }) => spans.map(({ type, start, end }) => [type, start, end - start]));
  const right = countShared(given, expected);
  return {
    F1: f1(right, given.length, expected.length),
    precision: right / given.length,
    recall: right / expected.length,
  };
}

/** Azure does not count these as personal data by default, or no local model finds them. */
const NOT_PERSONAL = ['GPE', 'NRP', 'TITLE'];

/** A span counts as masked only if none of its letters and digits is left. */
function scoreMasking(all) {
  const rows = all.filter(({ got }) => got.maskedText);
  const charactersIn = (text) => text.replace(/[^\p{L}\p{N}]/gu, '').length;
  const spans = rows.flatMap(({ spans, got }) =>
    spans.map(({ type, start, end }) => ({ type, isMasked: charactersIn(got.maskedText.slice(start, end)) === 0 })),
  );
  const personal = spans.filter(({ type }) => !NOT_PERSONAL.includes(type));
  const maskedOf = (some) => share(some, ({ isMasked }) => isMasked);
  const unlabelled = (textOf) =>
    sum(
      rows.map(
        (row) =>
          charactersIn(textOf(row)) -
          sum(row.spans.map(({ start, end }) => charactersIn(textOf(row).slice(start, end)))),
      ),
    );
  const types = [...new Set(personal.map(({ type }) => type))].sort();
  return {
    masked: maskedOf(personal),
    'other text masked': 1 - unlabelled(({ got }) => got.maskedText) / unlabelled(({ text }) => text),
    'no output': 1 - rows.length / all.length,
    ...Object.fromEntries(types.map((type) => [type, maskedOf(personal.filter((span) => span.type === type))])),
  };
}

const LANGUAGE = {
  file: 'udhr',
  skill: 'LanguageDetectionSkill',
  outputs: ['languageCode', 'score'],
  score: scoreLanguages,
  limit: 1500,
};

/** `limit` is the default size of the sample. */
export const SETS = {
  language: LANGUAGE,
  'language-short': { ...LANGUAGE, prepare: (text) => text.slice(0, 20) },
  'key-phrases': {
    file: 'inspec',
    skill: 'KeyPhraseExtractionSkill',
    parameters: { maxKeyPhraseCount: 10 },
    outputs: ['keyPhrases'],
    score: scoreKeyPhrases,
    limit: 300,
  },
  sentiment: {
    file: 'amazon-snippets',
    skill: 'V3.SentimentSkill',
    outputs: ['sentiment'],
    score: scoreSentiment,
    limit: 500,
  },
  entities: {
    file: 'wikineural',
    skill: 'V3.EntityRecognitionSkill',
    parameters: { categories: ['Person', 'Organization', 'Location'] },
    outputs: ['namedEntities'],
    score: scoreNames,
    limit: 500,
  },
  pii: {
    file: 'presidio',
    skill: 'PIIDetectionSkill',
    parameters: { maskingMode: 'replace' },
    outputs: ['maskedText'],
    score: scoreMasking,
    limit: 400,
  },
};
