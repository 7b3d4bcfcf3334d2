// What has to change in one folder of a destination. No I/O.
import type { Manifest, ProjectingDocument } from '../../../store/knowledge.js';
import type { Address, Parcel } from '../destination.js';

export interface Claimant extends ProjectingDocument {
  /** It cannot be built again. */
  isOrphan: boolean;
}

export interface Write extends Parcel {
  place: string;
  digest: string;
  isRefused?: boolean;
}

/**
 * Of the documents in one scope, the first has the folder to itself, as it has the key in the index. Those of other
 * scopes stand beside it: only the name of an image can be wanted by two of them, and the first gets that too.
 */
export class Settlement {
  readonly writes: Write[] = [];
  readonly removals: (Address & { place: string })[] = [];
  /** Their content is overwritten, and is in the outbox no more. */
  readonly displaced: Claimant[];
  /** They should be there, and their content is in the outbox no more. */
  readonly missing = new Set<Claimant>();
  /** Some document is kept out, and may yet take another's place. */
  isContested = false;
  hasImageClash = false;
  /** What the destination holds, by slot, as far as is certain. */
  private readonly held: Map<string, Manifest[number]>;

  /** `claimants` are in order of precedence. */
  constructor(
    readonly folder: string,
    readonly claimants: readonly Claimant[],
    readonly before: Manifest,
  ) {
    this.held = new Map(before.map((line) => [slotOf(line), line]));
    const released = claimants
      .filter(({ payloads }) => payloads.length === 0)
      .map((claimant) => ({ claimant, lines: claimant.manifest.filter((line) => this.holds(line)) }));
    const wanted = this.chooseWanted();
    for (const [slot, { line, claimant, content }] of wanted) {
      const [place, name, digest] = line;
      if (this.holds(line)) continue;
      if (content !== undefined) {
        this.writes.push({ place, folder, name, digest, content });
        this.held.set(slot, [place, name, '']);
      } else {
        if (!claimant.isOrphan) this.missing.add(claimant);
        wanted.delete(slot);
      }
    }
    for (const [slot, [place, name]] of this.held) {
      if (wanted.has(slot)) continue;
      this.removals.push({ place, folder, name });
      this.held.set(slot, [place, name, '']);
    }
    this.displaced = released
      .filter(({ lines }) => !lines.every((line) => this.holds(line)))
      .map((one) => one.claimant);
  }

  /** Until `confirm`, whatever is to be written or removed is in doubt. */
  get manifest(): Manifest {
    return [...this.held.values()];
  }

  get hasChanges(): boolean {
    return this.writes.length + this.removals.length > 0;
  }

  get isFinal(): boolean {
    return !this.isContested && this.missing.size === 0 && !this.writes.some(({ isRefused }) => isRefused);
  }

  /** Those whose content the outbox no longer needs. */
  get delivered(): Claimant[] {
    if (this.isContested) return [];
    return this.claimants.filter(({ manifest }) => manifest.every((line) => this.holds(line)));
  }

  /** The destination has made the changes. */
  confirm(): void {
    for (const { place, name } of this.removals) this.held.delete(slotOf([place, name]));
    for (const { place, name, digest, isRefused } of this.writes) {
      if (!isRefused) this.held.set(slotOf([place, name]), [place, name, digest]);
    }
  }

  private holds(line: Manifest[number]): boolean {
    return this.held.get(slotOf(line))?.[2] === line[2];
  }

  private chooseWanted(): Map<string, { line: Manifest[number]; claimant: Claimant; content?: string }> {
    const wanted: ReturnType<Settlement['chooseWanted']> = new Map();
    const scopes = new Set<string>();
    for (const claimant of this.claimants) {
      if (scopes.has(claimant.scope)) {
        this.isContested ||= !claimant.isOrphan;
        continue;
      }
      scopes.add(claimant.scope);
      for (const [at, line] of claimant.manifest.entries()) {
        const rival = wanted.get(slotOf(line));
        if (!rival) wanted.set(slotOf(line), { line, claimant, content: claimant.payloads[at] });
        else if (rival.line[2] === line[2]) rival.content ??= claimant.payloads[at];
        else if (!claimant.isOrphan) this.isContested = this.hasImageClash = true;
      }
    }
    return wanted;
  }
}

function slotOf([place, name]: readonly string[]): string {
  return `${place}/${name}`;
}
