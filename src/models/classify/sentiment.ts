import { GristmillError } from '../../definitions/errors.js';
import { slicesOf } from '../vectors.js';
import type { Classifier, ClassifierTask } from './classifier.js';
import { softmax } from './softmax.js';

export const POLARITIES = ['neutral', 'positive', 'negative'] as const;
export type Polarity = (typeof POLARITIES)[number];
export type SentimentScores = Record<Polarity, number>;

/** A model trained without neutral text is sure of everything. This value suits the DistilBERT SST-2 model. */
const TWO_CLASS_TEMPERATURE = 3;

const LABELS: Record<Polarity, RegExp> = {
  negative: /\bneg|^[12] star/i,
  neutral: /\bneu|^3 star/i,
  positive: /\bpos|^[45] star/i,
};

export const SENTIMENT_TASK: ClassifierTask = {
  role: 'sentiment',
  head: 'text',
  checkLabels(labels) {
    if (labels.length > 1 && labels.every(polarityOf)) return;
    throw new GristmillError(
      'unsupported',
      `id2label in its config.json has [${labels.join(', ')}], where negative, neutral and positive, or 1 to 5 stars, are needed`,
    );
  },
};

function polarityOf(label: string): Polarity | undefined {
  return POLARITIES.find((polarity) => LABELS[polarity].test(label.replaceAll('_', ' ')));
}

/** The scores add up to 1. A long text gets the mean of its windows. */
export async function sentimentOf(model: Classifier, text: string): Promise<SentimentScores> {
  const ids = model.tokenizer.encode(text);
  const scores = { positive: 0, neutral: 0, negative: 0 };
  if (ids.length === 0) return { ...scores, neutral: 1 };

  const polarities = model.labels.map(polarityOf) as Polarity[];
  const temperature = polarities.includes('neutral') ? 1 : TWO_CLASS_TEMPERATURE;
  const windows = slicesOf(ids, Math.ceil(ids.length / Math.ceil(ids.length / model.room)));
  for (const [logits] of await Promise.all(windows.map(model.logitsOf))) {
    for (const [label, share] of softmax(logits, temperature).entries())
      scores[polarities[label]] += share / windows.length;
  }
  if (model.labels.some((label) => /neu/i.test(label))) return scores;
  // Stars and two classes have no label for text without an opinion, where they point both ways at once.
  const undecided = Math.min(scores.positive, scores.negative);
  return {
    positive: scores.positive - undecided,
    neutral: scores.neutral + 2 * undecided,
    negative: scores.negative - undecided,
  };
}
