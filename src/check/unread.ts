// A `{{name}}` needs no value where nothing will read it.
import type { DataSourceDefinition } from '../definitions/data-source.js';
import type { Kind } from '../definitions/file-names.js';
import type { Place } from '../definitions/schemas/remarks.js';
import { mountOf } from '../sources/registry.js';
import type { CheckSettings } from './settings.js';
import { typeNamed } from './skillset.js';

/** Matched against the steps to a property, joined by `/`. */
const NEVER_READ: Record<Kind, RegExp> = {
  datasource: /^$/,
  skillset: /^(cognitiveServices|knowledgeStore\/storageConnectionString|skills\/\d+\/description)/,
  index: /^(corsOptions|vectorSearch\/vectorizers)/,
  indexer: /^cache\/(storageConnectionString|identity)/,
};

export function readsCredentials(source: DataSourceDefinition, settings: CheckSettings): boolean {
  return settings.opensSources && source.type !== 'folder' && mountOf(source, settings.mounts) === undefined;
}

/** The property that may be left out for want of a value at `place`. `given` is the definition as it was written. */
export async function unreadAround(
  place: Place,
  kind: Kind,
  given: Record<string, unknown>,
  settings: CheckSettings,
): Promise<Place | undefined> {
  const [top, position, parameter] = place;
  if (top === 'description' || top === 'encryptionKey' || top === '@odata.context') return [top];
  if (NEVER_READ[kind].test(place.join('/'))) return place;
  if (kind === 'datasource' && (top === 'credentials' || top === 'identity')) {
    const source = {
      type: String(given.type).toLowerCase(),
      container: { name: String(Object(given.container).name) },
    };
    return readsCredentials(source as DataSourceDefinition, settings) ? undefined : [top];
  }
  if (kind !== 'skillset' || top !== 'skills') return undefined;
  const skill = Object(Object(given.skills)[position]);
  const unread = (await typeNamed(skill['@odata.type'], settings))?.unread?.(skill, settings);
  return unread?.includes(String(parameter)) ? [top, position, parameter] : undefined;
}
