import { shareTurn } from '../../../processes/turns.js';
import { type Span, withoutOverlaps } from '../spans.js';
import { fold, type Sensitivity } from './fold.js';
import type { Entity } from './list.js';
import { TermSet } from './term-set.js';

export interface Matching extends Sensitivity {
  fuzzyEditDistance: number;
}

export interface Match extends Span {
  distance: number;
}

/** The terms that are compared in one way. */
interface Group {
  matching: Matching;
  entitiesByTerm: Map<string, Entity[]>;
  terms: TermSet;
}

/** A word, or else one character: scripts without spaces may be cut anywhere. */
const TOKEN =
  /(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{N}\p{M}])+|\S/gu;
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}\p{Cs}]/u;

/** Finds entities by their names and aliases, as whole words. */
export class EntityMatcher {
  private readonly groups: Group[];

  constructor(entities: readonly Entity[], defaults: Matching) {
    const groups = new Map<string, Omit<Group, 'terms'>>();
    for (const entity of entities) {
      for (const term of [{ ...entity, text: entity.name }, ...(entity.aliases ?? [])]) {
        const matching = {
          caseSensitive: term.caseSensitive ?? entity.defaultCaseSensitive ?? defaults.caseSensitive,
          accentSensitive: term.accentSensitive ?? entity.defaultAccentSensitive ?? defaults.accentSensitive,
          fuzzyEditDistance: term.fuzzyEditDistance ?? entity.defaultFuzzyEditDistance ?? defaults.fuzzyEditDistance,
        };
        const key = Object.values(matching).join();
        const group = groups.get(key) ?? { matching, entitiesByTerm: new Map<string, Entity[]>() };
        const folded = fold(term.text.trim(), matching).text;
        const owners = group.entitiesByTerm.get(folded) ?? [];
        owners.push(entity);
        group.entitiesByTerm.set(folded, owners);
        groups.set(key, group);
      }
    }
    this.groups = [...groups.values()].map((group) => ({
      ...group,
      terms: new TermSet(group.entitiesByTerm.keys(), group.matching.fuzzyEditDistance),
    }));
  }

  /** Entities come in the order of their first match. Where one entity's matches overlap, the closest and longest stays. */
  async find(original: string): Promise<[Entity, Match[]][]> {
    const found = new Map<Entity, Match[]>();
    for (const { matching, entitiesByTerm, terms } of this.groups) {
      const { text, origins } = fold(original, matching);
      const starts: number[] = [];
      const isEnd = new Uint8Array(text.length + 1);
      for (const { 0: token, index } of text.matchAll(TOKEN)) {
        starts.push(index);
        isEnd[index + token.length] = 1;
      }
      for (const [count, start] of starts.entries()) {
        terms.search(text, start, (term, end, distance) => {
          if (!isEnd[end] || (distance > 0 && !resembles(text.slice(start, end), term, distance))) return;
          for (const entity of entitiesByTerm.get(term) as Entity[]) {
            if (!found.has(entity)) found.set(entity, []);
            found.get(entity)?.push({ start: origins[start], end: origins[end], distance });
          }
        });
        if (count % 64 === 0) await shareTurn();
      }
    }
    const byMerit = (a: Match, b: Match) => a.distance - b.distance || b.end - b.start - (a.end - a.start);
    return [...found]
      .map(([entity, matches]): [Entity, Match[]] => [entity, withoutOverlaps(matches.sort(byMerit))])
      .sort(([, a], [, b]) => a[0].start - b[0].start);
  }
}

/** An inexact match keeps something of the term, and spends no edit on the punctuation around it. */
function resembles(stretch: string, term: string, distance: number): boolean {
  const isSound = (index: number) =>
    stretch.at(index) === term.at(index) || WORD_CHARACTER.test(stretch.at(index) ?? '');
  return distance < term.length && isSound(0) && isSound(-1);
}
