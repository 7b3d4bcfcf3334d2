import type { Sql } from '../../store/store.js';
import { listVectorBlocks, readVectorBlocks, readVectors, type VectorBlock } from '../../store/vectors.js';
import type { IndexView } from '../index-view.js';
import { NO_MATCH, slotsAtTop } from '../ranking.js';
import { entryAt, PLACE_BYTES, scoreTable } from './codes.js';

/** Up to this many vectors, every one is compared exactly. */
const EXACT_LIMIT = 4000;
/** Beyond it, this many of the best codes are, or several times the number asked for. */
const RESCORED = 1000;
const RESCORED_PER_HIT = 5;
const READ_BATCH = 4000;

/** The vectors of one field in an `IndexView`. Their codes are held in memory. */
export class VectorView {
  private constructor(
    readonly view: IndexView,
    private readonly field: string,
    private readonly blocks: readonly VectorBlock[],
    /** The slot of each code, in the order of the blocks. */
    private readonly slots: Int32Array,
  ) {}

  /** `previous` lends the blocks that have not changed. */
  static async open(sql: Sql, view: IndexView, field: string, previous?: VectorView): Promise<VectorView> {
    const column = { generation: view.generation.id, field };
    const listed = await listVectorBlocks(sql, column);
    const lent = previous?.view.generation.id === view.generation.id && previous.field === field ? previous.blocks : [];
    const known = new Map(lent.map((block) => [block.block, block]));
    const changed = listed
      .filter(({ block, version }) => known.get(block)?.version !== version)
      .map(({ block }) => block);
    for (const block of await readVectorBlocks(sql, column, changed)) known.set(block.block, block);
    const blocks = listed.map(({ block }) => known.get(block) as VectorBlock);

    const slots = new Int32Array(blocks.reduce((sum, block) => sum + block.size, 0));
    let code = 0;
    let slot = 0;
    for (const { block, size, data } of blocks) {
      for (let at = 0; at < data.length; at += data.length / size) {
        const entry = entryAt(block, data, at);
        while (view.ids[slot] < entry) slot++;
        slots[code++] = slot;
      }
    }
    return new VectorView(view, field, blocks, slots);
  }

  /**
   * Cosines by slot, for the allowed entries that may be among the `wanted` nearest and for those of `alsoSlots`.
   * The choice depends on the vectors alone, never on their order in the store.
   */
  async cosines(
    sql: Sql,
    query: Float32Array,
    allowed: Uint8Array,
    wanted: number,
    alsoSlots: readonly number[] = [],
  ): Promise<Float64Array> {
    const scores = new Float64Array(allowed.length).fill(NO_MATCH);
    const allowedCount = this.scoreCodes(scoreTable(query), allowed, scores);
    const rescored = allowedCount <= EXACT_LIMIT ? EXACT_LIMIT : Math.max(RESCORED, wanted * RESCORED_PER_HIT);
    const ids = [...slotsAtTop(scores, rescored), ...alsoSlots].map((slot) => this.view.ids[slot]);
    scores.fill(NO_MATCH);
    const vector = new Float32Array(query.length);
    const vectorBytes = new Uint8Array(vector.buffer);
    for (let start = 0; start < ids.length; start += READ_BATCH) {
      for (const { entry, data } of await readVectors(sql, this.field, ids.slice(start, start + READ_BATCH))) {
        vectorBytes.set(data);
        scores[this.view.slotOf(entry)] = dotProduct(query, vector);
      }
    }
    return scores;
  }

  private scoreCodes(table: Int16Array, allowed: Uint8Array, scores: Float64Array): number {
    const codeLength = table.length >>> 8;
    let code = 0;
    let allowedCount = 0;
    for (const { data } of this.blocks) {
      for (let at = PLACE_BYTES; at < data.length; at += PLACE_BYTES + codeLength) {
        const slot = this.slots[code++];
        if (!allowed[slot]) continue;
        let score = 0;
        for (let byte = 0; byte < codeLength; byte++) score += table[(byte << 8) | data[at + byte]];
        scores[slot] = score;
        allowedCount++;
      }
    }
    return allowedCount;
  }
}

function dotProduct(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}
