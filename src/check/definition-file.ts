import type { Kind } from '../definitions/file-names.js';
import type { Finding } from '../definitions/pipeline.js';
import { dropAt, type Read } from '../definitions/schemas/read.js';
import { formatPlace, isError, type Remark } from '../definitions/schemas/remarks.js';
import { nameIn } from './folder.js';
import type { JsonFile } from './json-file.js';
import type { CheckSettings } from './settings.js';
import { unreadAround } from './unread.js';
import { gapError } from './variables.js';

/** A definition, the file that it came from, and what has been said of it so far. */
export class DefinitionFile<Definition> {
  /** Absent if the file makes no sense as one. */
  definition?: Definition;
  private remarks: Remark[] = [];
  private readonly gaps: Remark[] = [];

  private constructor(readonly json: JsonFile) {}

  static async read<Definition>(
    json: JsonFile,
    kind: Kind,
    read: (given: unknown) => Read<Definition>,
    settings: CheckSettings,
  ): Promise<DefinitionFile<Definition>> {
    const file = new DefinitionFile<Definition>(json);
    if (json.fault) return file;
    const given = structuredClone(json.value);
    for (const gap of json.gaps) {
      const unread = await unreadAround(gap.place, kind, Object(json.value), settings);
      if (unread) dropAt(given, unread);
      else file.gaps.push(gapError(gap));
    }
    ({ value: file.definition, remarks: file.remarks } = read(given));
    return file;
  }

  get name(): string | undefined {
    return nameIn(this.json);
  }

  add(remarks: readonly Remark[]): void {
    this.remarks = this.remarks.concat(remarks);
  }

  /** Nothing more is said of a value that is not filled in, and no warning of one that is in error. */
  findings(): Finding[] {
    if (this.json.fault) return [this.json.fault];
    const placesOf = (remarks: Remark[]): Set<string> => new Set(remarks.map(({ place }) => formatPlace(place)));
    const [unfilled, wrong] = [placesOf(this.gaps), placesOf(this.remarks.filter(isError))];
    const telling = this.remarks.filter((remark) => {
      const place = formatPlace(remark.place);
      return !unfilled.has(place) && (isError(remark) || !wrong.has(place));
    });
    return this.json.locateAll([...this.json.doubts, ...this.gaps, ...telling]);
  }
}
