import { shareTurn } from '../../processes/turns.js';
import type { NumberedEntry } from '../../store/entries.js';
import type { Generation } from '../../store/generations.js';
import type { Sql } from '../../store/store.js';
import { stemmingLanguage } from '../analysis/languages.js';
import { columnFields, searchableFields } from '../fields.js';
import { Inverter } from './inverter.js';
import { SegmentWriter } from './segment-writer.js';
import { vocabularyFor } from './vocabulary.js';

const ENTRIES_PER_STEP = 128;

/** Writes new entries, whose numbers ascend and are above all others, as one segment. */
export async function buildSegment(sql: Sql, generation: Generation, entries: readonly NumberedEntry[]): Promise<void> {
  const { definition } = generation;
  const ids = Float64Array.from(entries, (entry) => entry.id);
  const segment = await SegmentWriter.start(sql, generation.id, ids);
  const { languageField } = definition;
  const languages = entries.map(({ fields }) => stemmingLanguage(languageField && fields[languageField]));

  for (const { name, valueIn } of searchableFields(definition)) {
    const inverters = new Map(
      [...new Set(languages)].map((language) => [language, new Inverter(vocabularyFor(language))]),
    );
    const lengths: number[] = [];
    for (const [entry, { fields }] of entries.entries()) {
      const value = (valueIn(fields) ?? []) as string | string[];
      lengths.push(
        (inverters.get(languages[entry]) as Inverter).add(entry, typeof value === 'string' ? [value] : value),
      );
      if (entry % ENTRIES_PER_STEP === 0) await shareTurn();
    }
    segment.addLengths(name, lengths);
    for (const [language, inverter] of inverters) inverter.writeTo(segment.addTerms(name, language));
  }
  for (const field of columnFields(definition)) {
    await segment.addColumn(field, [entries.map(({ fields }) => field.valueIn(fields))]);
  }
  await segment.finish();
}
