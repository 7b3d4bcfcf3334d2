import { type FSWatcher, statSync, watch } from 'node:fs';
import { basename, dirname, relative, sep } from 'node:path';
import { type AsyncSubscription, subscribe } from '@parcel/watcher';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import { canonicalPath, isWithin } from '../paths.js';
import { isNeverDocument } from './folder-source.js';
import { GITIGNORE } from './gitignore.js';

/** How often to look whether a watched path has come, gone or been replaced. */
const ROOT_CHECK_MS = 1000;

/** Says that something may have changed at or below a path, never what: the sync that follows finds that out. */
export class FolderWatcher {
  private subscription?: AsyncSubscription;
  private fileWatcher?: FSWatcher;
  /** Where `path` led when the watch began. */
  private root = '';
  private identity?: string;
  private timer?: NodeJS.Timeout;
  private attaching: Promise<void> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly ownPaths: readonly string[],
    private readonly onChange: () => void,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  async start(): Promise<void> {
    await this.attach();
    this.timer = setInterval(() => {
      if (canonicalPath(this.path) !== this.root || identityOf(this.root) !== this.identity) this.reattach();
    }, ROOT_CHECK_MS);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.attaching;
    await this.detach();
  }

  /** Begins the watch anew, which takes in folders that could not be read before. */
  renew(): Promise<void> {
    this.attaching = this.attaching.then(() => this.attach()).catch(this.onFailure);
    return this.attaching;
  }

  private reattach(): void {
    void this.renew().then(this.onChange);
  }

  private async attach(): Promise<void> {
    await this.detach();
    this.root = canonicalPath(this.path);
    const { root } = this;
    this.identity = identityOf(root);
    try {
      if (this.identity === 'file') {
        // Editors save by replacing the file, which only its folder sees.
        this.fileWatcher = watch(dirname(root), (_event, name) => name === basename(root) && this.onChange());
        this.fileWatcher.on('error', this.onFailure);
      } else if (this.identity !== 'missing') {
        const ignore = [...this.ownPaths.filter((own) => isWithin(own, root)), '**/node_modules/**', '**/.git/**'];
        this.subscription = await subscribe(root, (error, events) => this.receive(error, events), { ignore });
      }
    } catch (error) {
      if (canonicalPath(this.path) !== root || identityOf(root) !== this.identity) return;
      throw new GristmillError('unavailable', `${root} cannot be watched: ${messageOf(error)}`, { cause: error });
    }
  }

  private receive(error: Error | null, events: readonly { path: string; type: string }[]): void {
    const relevant = events.filter(({ path }) => {
      const names = relative(this.root, path).split(sep);
      return !names.some((name) => isNeverDocument(name) && name !== GITIGNORE);
    });
    // A folder that arrives whole may hold folders that nothing watches yet.
    const hasNewFolder = relevant.some(({ path, type }) => type === 'create' && identityOf(path).startsWith('folder'));
    // The watch ends when the root goes, even if it is back before the next check.
    const rootWent = events.some(({ path, type }) => type === 'delete' && path === this.root);
    if (error || hasNewFolder || rootWent) this.reattach();
    if (relevant.length > 0) this.onChange();
  }

  private async detach(): Promise<void> {
    const { subscription, fileWatcher } = this;
    this.subscription = this.fileWatcher = undefined;
    fileWatcher?.close();
    // Fails if the folder has gone, and with it the watch.
    await subscription?.unsubscribe().catch(() => {});
  }
}

function identityOf(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? `folder ${stats.dev} ${stats.ino} ${stats.birthtimeMs}` : 'file';
  } catch {
    return 'missing';
  }
}
