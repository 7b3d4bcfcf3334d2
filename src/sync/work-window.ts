/** Bounds the items under way, by number and by bytes, so that memory does not depend on how many are waiting. */
export class WorkWindow {
  private count = 0;
  private bytes = 0;
  private wake: () => void = () => {};

  constructor(private readonly limits: { count: number; bytes: number }) {}

  /** Resolves once `work`, which must not reject, has started. An item above the byte limit goes alone. */
  async admit(bytes: number, work: () => Promise<void>): Promise<void> {
    while (this.count >= this.limits.count || (this.count > 0 && this.bytes + bytes > this.limits.bytes)) {
      await this.oneFinished();
    }
    this.count++;
    this.bytes += bytes;
    void work().then(() => {
      this.count--;
      this.bytes -= bytes;
      this.wake();
    });
  }

  async drain(): Promise<void> {
    while (this.count > 0) await this.oneFinished();
  }

  private oneFinished(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }
}
