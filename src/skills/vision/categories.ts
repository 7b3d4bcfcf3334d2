import type { LabelScore } from '../../models/image/tagger.js';

const LOWEST_SCORE = 0.3;

/**
 * Those of Azure's categories that ImageNet has classes for, with the numbers of the classes. A class counts towards
 * the first category that lists it.
 */
const CLASSES: Record<string, string> = {
  animal_bird: '7-24 80-100 127-146',
  animal_cat: '281-285',
  animal_dog: '151-268',
  animal_horse: '339',
  animal_panda: '388',
  animal_: '0-397',
  building_church: '497',
  drink_: '966 967 969',
  food_bread: '930 931',
  food_fastfood: '933 934',
  food_pizza: '963',
  food_: '924-957 959-965',
  outdoor_mountain: '970 980',
  outdoor_oceanbeach: '977 978',
  outdoor_waterside: '975',
  plant_flower: '985 986',
  text_menu: '922',
  trans_bicycle: '444 671',
  trans_bus: '654 779 874',
  trans_car: '436 468 511 609 627 656 661 751 817',
};

const CATEGORY_OF_CLASS = new Map<number, string>();
for (const [category, ranges] of Object.entries(CLASSES).reverse()) {
  for (const range of ranges.split(' ')) {
    const [first, last = first] = range.split('-').map(Number);
    for (let label = first; label <= last; label++) CATEGORY_OF_CLASS.set(label, category);
  }
}

/** A category scores the sum of its classes. Undefined unless the labels are ImageNet's. */
export function categoriesOf(labels: LabelScore[]): { name: string; score: number }[] | undefined {
  if (labels.length !== 1000 || labels[0].name !== 'tench' || labels[999].name !== 'toilet tissue') return undefined;
  const scores = new Map<string, number>();
  for (const [label, name] of CATEGORY_OF_CLASS) scores.set(name, (scores.get(name) ?? 0) + labels[label].confidence);
  return [...scores]
    .filter(([, score]) => score >= LOWEST_SCORE)
    .map(([name, score]) => ({ name, score }))
    .sort((a, b) => b.score - a.score);
}
