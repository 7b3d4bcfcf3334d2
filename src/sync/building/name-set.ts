/** Random, so that no file can be written to make its keys collide. */
const SEEDS = [0, 0].map(() => (Math.random() * 2 ** 32) | 0);

/** Remembers millions of names in 8 to 16 bytes each, as 52-bit hashes in an open-addressed table. */
export class NameSet {
  private slots = new Float64Array(64);
  private size = 0;

  has(name: string): boolean {
    return this.slots[this.find(codeOf(name))] !== 0;
  }

  /** False if it was there already. */
  add(name: string): boolean {
    const code = codeOf(name);
    const slot = this.find(code);
    if (this.slots[slot] !== 0) return false;
    this.slots[slot] = code;
    if (++this.size > this.slots.length * 0.8) this.grow();
    return true;
  }

  private find(code: number): number {
    const mask = this.slots.length - 1;
    let slot = code & mask;
    while (this.slots[slot] !== 0 && this.slots[slot] !== code) slot = (slot + 1) & mask;
    return slot;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Float64Array(old.length * 2);
    for (const code of old) if (code !== 0) this.slots[this.find(code)] = code;
  }
}

/** Two multiplicative hashes, of 20 and 32 bits. A digest would cost more than the rest of a row's bookkeeping. */
function codeOf(name: string): number {
  let [high, low] = SEEDS;
  for (let at = 0; at < name.length; at++) {
    const code = name.charCodeAt(at);
    high = Math.imul(high ^ (high >>> 15) ^ code, 0x85ebca6b);
    low = Math.imul(low ^ (low >>> 13) ^ code, 0x9e3779b1);
  }
  return (high >>> 12) * 2 ** 32 + ((low ^ (low >>> 16)) >>> 0) + 1;
}
