// Guarantee 1: after any history, a synced index equals a fresh build.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Prose } from '../chunk/prose.js';
import { EmbeddingServer } from './embedding-server.js';
import { Workbench } from './workbench.js';

const SEEDS = Array.from({ length: Number(process.env.GRISTMILL_HISTORIES ?? 4) }, (_, index) => index + 1);
const STEPS = 14;
const FOLDERS = ['', 'a/', 'a/b/', 'a b/', 'a0/'];
const NAMES = ['one.md', 'two.txt', 'three.html', 'four.md'];
const SHARED_PARAGRAPHS = [
  'The miller gets up very early to look at the river, and after lunch he mends the wheel and fills the sacks.',
  'Le meunier se lève très tôt pour regarder la rivière, et après le déjeuner il répare la roue du moulin.',
  '水車小屋の主人は朝早く起きて川を見に行き、昼食の後に水車を修理します。',
];
const QUESTIONS = ['*', 'the miller mends wheels', 'réparer les roues', '水車', 'ba de ki lo mu'];

class History {
  private readonly random: Prose;
  private readonly paragraphs = new Map<string, string[]>();
  /** Undefined stands for `--no-embed`. */
  model: string | undefined;

  constructor(
    seed: number,
    private readonly bench: Workbench,
    private readonly server: EmbeddingServer,
  ) {
    this.random = new Prose(seed);
    this.model = server.model();
  }

  changeFiles(): void {
    for (let count = 1 + this.random.below(5); count > 0; count--) {
      const [name, other] = [this.anyName(), this.anyName()];
      const insert = () => this.save(name, this.read(name).toSpliced(this.random.below(3), 0, this.paragraph()));
      const rewrite = () =>
        this.save(
          name,
          Array.from({ length: 1 + this.random.below(12) }, () => this.paragraph()),
        );
      this.pick([
        insert,
        insert,
        rewrite,
        rewrite,
        () => this.save(name, this.read(name).slice(1)),
        () => this.save(other, this.read(name)),
        () => this.save(name, this.read(name)),
        () => existsSync(this.bench.path(name)) && this.bench.move(name, other),
        () => this.bench.delete(name),
        () => this.bench.delete(this.pick(FOLDERS.slice(1))),
        () => this.bench.write({ '.gitignore': this.pick(['', 'a/b/one.*', '*.txt']) }),
      ])();
    }
  }

  async sync(): Promise<void> {
    const { bench, server } = this;
    const ingest = (options = {}, name = '.') => bench.ingest({ embedding: this.model, ...options }, name);
    await this.pick<() => unknown>([
      ingest,
      ingest,
      () => ingest({}, this.pick(FOLDERS)),
      () => ingest({ exclude: ['*.md'] }),
      () => ingest({ embedding: undefined }),
      () => ingest({ signal: AbortSignal.timeout(this.random.below(600)) }),
      () => bench.mill.remove(bench.path(this.pick(FOLDERS))).catch(({ code }) => expect(code).toBe('notFound')),
      () => {
        server.refuse('meunier');
        return ingest();
      },
      () => {
        this.model = server.model(this.pick(['first', 'second']));
        return ingest({ signal: AbortSignal.timeout(this.random.below(1500)) });
      },
      () => this.crash(),
      () => this.crash(),
    ])();
    server.mend();
  }

  /** Kills a run at some moment of its work. */
  private async crash(): Promise<void> {
    const { child, ended } = this.bench.start('ingest', 'docs', '--embedding', this.model as string);
    const stalled = this.server.stallAfter(this.random.below(3));
    const delay = this.random.below(700);
    await Promise.race([ended, stalled.then(() => sleep(delay))]);
    child.kill('SIGKILL');
    await ended;
  }

  private paragraph(): string {
    return this.pick([
      () => this.pick(SHARED_PARAGRAPHS),
      () => `# ${this.random.words(2)}`,
      () => this.random.sentences(1 + this.random.below(20)),
      () => this.random.sentences(3),
    ])();
  }

  private read(name: string): string[] {
    return this.paragraphs.get(name) ?? [];
  }

  private save(name: string, paragraphs: string[]): void {
    this.paragraphs.set(name, paragraphs);
    this.bench.write({ [name]: paragraphs.join(name.endsWith('.html') ? '<p>' : '\n\n') });
  }

  private anyName(): string {
    return this.pick(FOLDERS) + this.pick(NAMES);
  }

  private pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[this.random.below(choices.length)];
  }
}

async function everythingIn(bench: Workbench) {
  const answers = [];
  for (const question of QUESTIONS) {
    for (const mode of ['keyword', 'vector', 'hybrid'] as const) {
      answers.push(await bench.mill.search(question, { mode, top: 10_000 }));
    }
  }
  const [{ sources, ...status }] = (await bench.mill.status()).indexes;
  return {
    answers,
    status,
    cache: bench.rows('SELECT key FROM results ORDER BY key'),
    sizes: ['generations', 'items', 'entries', 'vectors', 'result_uses'].map((table) =>
      bench.rows(`SELECT count(*) AS ${table} FROM ${table}`),
    ),
  };
}

test.each(SEEDS)('history %i of edits, crashes and changes of model ends as a fresh build', async (seed) => {
  const server = await EmbeddingServer.start();
  const bench = await Workbench.open({ 'kept.txt': SHARED_PARAGRAPHS[0] });
  const history = new History(seed, bench, server);
  for (let step = 0; step < STEPS; step++) {
    history.changeFiles();
    await history.sync();
  }

  const fresh = await bench.afresh();
  for (const one of [bench, fresh]) expect((await one.ingest({ embedding: history.model })).errors).toEqual([]);
  expect(await everythingIn(bench)).toEqual(await everythingIn(fresh));
});
