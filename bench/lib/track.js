import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { editFiles } from './corpora.js';
import { measure } from './process.js';

/** A folder of documents, and each side's store of it. */
export class Track {
  #filled = false;

  constructor(folder, weights, sides) {
    this.folder = folder;
    this.weights = weights;
    this.sides = sides;
  }

  storeOf(side) {
    return join(`${this.folder}-stores`, this.weights, side.name);
  }

  /** What each side's store holds, in the order of `sides`. */
  read() {
    return Promise.all(this.sides.map((side) => side.read(this.storeOf(side))));
  }

  /** Builds the stores, unless an earlier row did. */
  async fill() {
    if (!this.#filled) await this.race('build', 1);
  }

  /**
   * Times every side `runs` times, taking turns so that a slow spell of the machine hits all alike.
   * @param {'build' | 'resync' | 'edit'} work
   */
  async race(work, runs) {
    const samples = this.sides.map(() => []);
    const edits = [];
    for (let round = 0; round < runs; round++) {
      if (work === 'edit') edits.push(...editFiles(this.folder, round));
      for (let turn = 0; turn < this.sides.length; turn++) {
        const index = (turn + round) % this.sides.length;
        const store = this.storeOf(this.sides[index]);
        if (work === 'build') rmSync(store, { recursive: true, force: true });
        samples[index].push(await measure(this.sides[index].syncCommand(this.folder, store, this.weights)));
      }
    }
    this.#filled = true;
    return { samples, edits };
  }
}
