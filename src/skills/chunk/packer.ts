import type { TokenBudget } from '../../definitions/model.js';

export interface Span {
  start: number;
  end: number;
}

/** A stretch of text that fits the window and has no white space at either end. */
export interface Piece extends Span {
  tokens: number;
  /** How good a place its start is for a cut; higher is better. */
  rank: number;
  /** Whether it consists of complete sections. */
  wholeSections: boolean;
}

interface Link extends Piece {
  /** Orders all cuts: by rank, then by a hash of the text after the cut, then by a hash of the text before it. */
  strength: number;
  previous: Link | undefined;
  next: Link | undefined;
}

/** A section under this share of the window may share a chunk with its neighbour. */
const TINY_SECTION = 0.25;
const HASH_RANGE = 2 ** 24;

function hashOf(content: string, { start, end }: Span): number {
  let hash = 0x811c9dc5 | 0;
  for (let position = start; position < end; position++)
    hash = Math.imul(hash ^ content.charCodeAt(position), 0x01000193);
  return hash;
}

function scramble(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 8;
}

/**
 * Joins pieces into chunks. Cuts are visited from the weakest to the strongest, and each is removed if the text on its
 * two sides fits the window. An edit can therefore spread only along ever stronger cuts, which ends within a chunk or
 * two, whereas filling from the left would move every cut after it.
 *
 * A cut can be settled as soon as a stronger one follows, so a stack gives that order in linear time.
 */
export class Packer {
  private first: Link | undefined;
  private last: Link | undefined;
  /** The pieces whose starting cut is undecided, strongest first. */
  private readonly unsettled: Link[] = [];
  /** Depends on the last 32 pieces. It tells cuts apart in text that repeats a few lines. */
  private history = 0;

  constructor(
    private readonly content: string,
    private readonly budget: TokenBudget,
    private readonly sectionRank: number,
  ) {}

  add({ start, end, tokens, rank, wholeSections }: Piece): void {
    const hash = hashOf(this.content, { start, end });
    const strength = (rank * HASH_RANGE + scramble(hash)) * HASH_RANGE + scramble(this.history);
    this.history = ((this.history << 1) + scramble(hash)) | 0;
    this.settleUpTo(strength);
    const link: Link = { start, end, tokens, rank, wholeSections, strength, previous: this.last, next: undefined };
    if (this.last) {
      this.last.next = link;
      this.unsettled.push(link);
    } else {
      this.first = link;
    }
    this.last = link;
  }

  finish(): Piece[] {
    this.settleUpTo(Number.POSITIVE_INFINITY);
    const chunks: Piece[] = [];
    for (let link = this.first; link; link = link.next) chunks.push(link);
    return chunks;
  }

  private settleUpTo(strength: number): void {
    for (let link = this.unsettled.at(-1); link && link.strength <= strength; link = this.unsettled.at(-1)) {
      this.unsettled.pop();
      if (link.previous) this.joinIfFitting(link.previous, link);
    }
  }

  private joinIfFitting(left: Link, right: Link): void {
    const { maxTokens } = this.budget;
    let tokens = left.tokens + right.tokens;
    if (tokens > maxTokens) return;
    if (right.rank === this.sectionRank && !this.mayShareChunk(left, right)) return;
    // Counts add up only across white space.
    if (left.end === right.start) tokens = this.budget.countTokens(this.content.slice(left.start, right.end));
    if (tokens > maxTokens) return;

    left.end = right.end;
    left.tokens = tokens;
    left.next = right.next;
    if (right.next) right.next.previous = left;
    else this.last = left;
  }

  private mayShareChunk(left: Piece, right: Piece): boolean {
    const tiny = Math.min(left.tokens, right.tokens) < this.budget.maxTokens * TINY_SECTION;
    return tiny && left.wholeSections && right.wholeSections;
  }
}
