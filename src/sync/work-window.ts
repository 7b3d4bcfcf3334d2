/** Bounds the work under way, by number and by bytes, so that memory does not depend on how much is waiting. */
export class WorkWindow {
  private count = 0;
  private bytes = 0;
  private waiting: (() => void)[] = [];

  constructor(private readonly limits: { count: number; bytes: number }) {}

  /** Resolves once `work`, which must not reject, has started. Work above the byte limit goes alone. */
  async admit(bytes: number, work: () => Promise<void>): Promise<void> {
    while (this.count >= this.limits.count || (this.count > 0 && this.bytes + bytes > this.limits.bytes)) {
      await this.oneFinished();
    }
    this.count++;
    this.bytes += bytes;
    void work().then(() => {
      this.count--;
      this.bytes -= bytes;
      if (this.waiting.length > 0) for (const wake of this.waiting.splice(0)) wake();
    });
  }

  async drain(): Promise<void> {
    while (this.count > 0) await this.oneFinished();
  }

  private oneFinished(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
