import type { FieldValue } from '../../definitions/index-definition.js';
import { shareTurn } from '../../processes/turns.js';
import type { NumberedEntry } from '../../store/entries.js';
import type { Generation } from '../../store/generations.js';
import type { Sql } from '../../store/store.js';
import { stemmingLanguage } from '../analysis/languages.js';
import { columnFields, type LeafField, searchableFields } from '../fields.js';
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
  const [searched, filtered] = [searchableFields(definition), columnFields(definition)];
  const valuesOf = valuesByField([...searched, ...filtered], entries);

  for (const { name } of searched) {
    const inverters = new Map(
      [...new Set(languages)].map((language) => [language, new Inverter(vocabularyFor(name, language))]),
    );
    const lengths: number[] = [];
    const values = valuesOf(name);
    for (let entry = 0; entry < values.length; entry++) {
      const value = (values[entry] ?? []) as string | string[];
      lengths.push(
        (inverters.get(languages[entry]) as Inverter).add(entry, typeof value === 'string' ? [value] : value),
      );
      if (entry % ENTRIES_PER_STEP === 0) await shareTurn();
    }
    segment.addLengths(name, lengths);
    for (const [language, inverter] of inverters) inverter.writeTo(segment.addTerms(name, language));
  }
  for (const field of filtered) await segment.addColumn(field, [valuesOf(field.name)]);
  await segment.finish();
}

/** Visits each entry once, and not once for each field: entries lie far apart in memory. */
function valuesByField(
  fields: readonly LeafField[],
  entries: readonly NumberedEntry[],
): (name: string) => FieldValue[] {
  const lists = new Map(fields.map(({ name, valueIn }) => [name, { valueIn, values: [] as FieldValue[] }]));
  const each = [...lists.values()];
  for (const entry of entries) for (const { valueIn, values } of each) values.push(valueIn(entry.fields));
  return (name) => lists.get(name)?.values ?? [];
}
