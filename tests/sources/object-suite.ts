// What containers and buckets must both do.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import type { FileSource } from '../../src/sources/source.js';
import { DELETES, Project } from '../support/definitions.js';
import { collect, open, softDelete, sourceOf } from './support.js';

export interface TestStore {
  type: string;
  origin: string;
  connectionString: string;
  /** The `metadata_storage_path` of `a b/é #1+%.txt`. */
  oddPath(container: string): string;
  create(container: string): Promise<unknown>;
  put(container: string, key: string, content: string | Buffer, metadata?: Record<string, string>): Promise<unknown>;
  delete(container: string, key: string): Promise<unknown>;
}

export function objectSuite(store: () => TestStore): void {
  async function filled(name: string, files: Record<string, string | Buffer>, query?: string) {
    await store().create(name);
    for (const [key, content] of Object.entries(files)) await store().put(name, key, content);
    return sourceOf(store().type, store().connectionString, name, query);
  }
  const projectOn = (datasource: object, fields: object = {}, configuration: object = {}) =>
    Project.open({
      datasource,
      fields: { content: 'Edm.String', ...fields },
      configuration: { parsingMode: 'text', ...configuration },
    });
  const contents = async (project: Project) => (await project.entries()).map(({ content }) => content).sort();
  const itemsOf = async (source: FileSource) => (await collect(source.list())).flatMap(({ items }) => items);

  /** A connection string that goes through a proxy, which may rewrite a request's URL or, given nothing, refuse it. */
  async function through(rewrite: (url: string) => string | undefined): Promise<string> {
    const proxy = createServer((request, response) => {
      const path = rewrite(request.url!);
      if (!path) return void response.writeHead(403).end();
      const { method, headers } = request;
      const onward = forward(store().origin, { path, method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      );
      request.pipe(onward);
    }).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    onTestFinished(() => void proxy.close());
    return store().connectionString.replaceAll(
      store().origin,
      `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    );
  }

  test('keeps an index in step, down to an empty container', async () => {
    const project = await projectOn({ ...(await filled('steps', { 'a.txt': 'one', 'x/y/b.txt': 'two' })), ...DELETES });
    const { stdout, stderr } = await project.cli(['run', 'definitions', '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ status: 'succeeded', added: 2 });
    expect(stderr).not.toMatch(/warning/i);
    expect(await project.run()).toMatchObject({ added: 0, unchanged: 2 });
    await store().put('steps', 'a.txt', 'uno');
    await store().delete('steps', 'x/y/b.txt');
    expect(await project.run()).toMatchObject({ modified: 1, deleted: 1 });
    expect(await contents(project)).toEqual(['uno']);
    await store().delete('steps', 'a.txt');
    expect(await project.run()).toMatchObject({ status: 'succeeded', deleted: 1 });
  });

  test('describes a file, with its own metadata', async () => {
    const source = await open<FileSource>(await filled('described', {}));
    await store().put('described', 'a b/é #1+%.txt', 'hello', { author: 'Ada', metadata_storage_name: 'forged' });
    const [item] = await itemsOf(source);
    expect(item.path).toBe(`${source.root}/a b/é #1+%.txt`);
    expect(await source.describe(item, () => true)).toMatchObject({
      author: 'Ada',
      metadata_storage_name: 'é #1+%.txt',
      metadata_storage_path: store().oddPath('described'),
      metadata_storage_size: 5,
      metadata_storage_file_extension: '.txt',
      metadata_storage_content_type: 'text/plain',
      metadata_storage_content_md5: createHash('md5').update('hello').digest('base64'),
      metadata_storage_last_modified: expect.stringMatching(/^\d{4}-.*Z$/),
    });
  });

  test('a query is a folder, extension lists apply, and metadata can delete', async () => {
    const files = {
      'in/a.TXT': 'a',
      'in/deep/b.txt': 'b',
      'in/c.log': 'c',
      'in/d.md': 'd',
      'inner/e.txt': 'e',
      'in/': '',
    };
    const project = await projectOn(
      { ...(await filled('chosen', files, '/in/')), ...softDelete('gone') },
      {},
      {
        indexedFileNameExtensions: '.txt, .md',
        excludedFileNameExtensions: '.md',
      },
    );
    await project.run();
    expect(await contents(project)).toEqual(['a', 'b']);
    await store().put('chosen', 'in/a.TXT', 'a!', { gone: 'true' });
    expect(await project.run()).toMatchObject({ deleted: 1, unchanged: 1 });
  });

  test('a folder that cannot be listed loses nothing, while the others are kept in step', async () => {
    const source = await filled('broken', { 'a.txt': 'a', 'bad/b.txt': 'b', 'bad/deep/c.txt': 'c', 'z.txt': 'z' });
    let isBroken = false;
    const connectionString = await through((url) => (isBroken && url.includes('prefix=bad') ? undefined : url));
    const project = await projectOn({ ...source, credentials: { connectionString }, ...DELETES });
    expect(await project.run()).toMatchObject({ added: 4 });
    isBroken = true;
    await store().delete('broken', 'a.txt');
    const { errors } = await project.run();
    expect(errors).toEqual([
      { id: expect.stringMatching(/broken\/bad$/), message: expect.stringMatching(/cannot be listed.*403/) },
    ]);
    expect(await contents(project)).toEqual(['b', 'c', 'z']);
  });

  test('follows pages, and a failed page makes the folder unreadable', async () => {
    const source = await filled('paged', { a: '1', b: '2', c: '3', d: '4', e: '5' });
    let isBroken = false;
    const pageSize = store().type === 's3' ? 'max-keys' : 'maxresults';
    const connectionString = await through((url) =>
      isBroken && /marker=|continuation-token=/.test(url) ? undefined : `${url}&${pageSize}=2`,
    );
    const opened = await open<FileSource>({ ...source, credentials: { connectionString } });
    expect((await itemsOf(opened)).map(({ name }) => name)).toEqual([...'abcde']);
    isBroken = true;
    expect(await collect(opened.list())).toMatchObject([{ occupied: false, unreadable: [{ id: opened.root }] }]);
  });

  test('reads in ranges, and notices a file that changes or goes', async () => {
    const bytes = randomBytes(9 * 2 ** 20);
    const source = await open<FileSource>(await filled('ranges', { big: bytes, empty: '', small: 'tiny' }));
    const [big, empty, small] = await itemsOf(source);
    expect(bytes.equals(Buffer.concat(await collect(source.stream(big))))).toBe(true);
    expect(await source.read(big, 10)).toEqual(bytes.subarray(0, 10));
    expect(await source.read(empty)).toHaveLength(0);
    await store().put('ranges', 'small', 'it has grown');
    expect(String(await source.read(small))).toBe('it has grown');

    const pieces = source.stream(big)[Symbol.asyncIterator]();
    await pieces.next();
    await store().put('ranges', 'big', bytes.subarray(1));
    await expect(collect({ [Symbol.asyncIterator]: () => pieces })).rejects.toThrow('changed while it was read');
    await store().delete('ranges', 'small');
    await expect(source.read(small)).rejects.toMatchObject({ code: 'ENOENT' });
  });

  test('a missing container is named', async () => {
    const { status, errors } = await (
      await projectOn(sourceOf(store().type, store().connectionString, 'absent'))
    ).run();
    expect(status).toBe('failed');
    expect(errors[0]).toMatchObject({
      id: expect.stringMatching(/\/absent$/),
      message: expect.stringMatching(/ContainerNotFound|does not exist/),
    });
  });
}
