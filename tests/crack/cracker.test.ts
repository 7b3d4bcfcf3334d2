import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { Cracker } from '../../src/crack/cracker.js';
import { isSupportedContent, supportOf } from '../../src/crack/detect.js';
import { docx, photograph, wordParagraph } from './fixtures.js';

const cracker = new Cracker();
afterAll(() => cracker.close());

function request(name: string, content: string | Uint8Array) {
  return { name, bytes: Buffer.from(content), images: 'none' as const };
}

test.each([
  ['supported', ['a.pdf', 'dir.key/REPORT.DOCX', 'main.rs']],
  [
    'unsupported',
    ['server.pem', 'a.KEY', '.ssh/id_rsa', 'id_ed25519', '.env.local', 'credentials.json', 'a.mp4', 'a.jar'],
  ],
  ['sniff', ['README', 'dir.pdf/notes', 'a.constructor', 'minutes.2020']],
])('these are %s: %j', (support, names) => {
  expect(names.map(supportOf)).toEqual(names.map(() => support));
});

test('content is supported if it is text or a known format, but not if it is a private key', () => {
  const key = ['-----BEGIN OPENSSH', 'PRIVATE KEY-----\nAAAA'].join(' ');
  const heads = ['plain é', Buffer.from('\ufeffwide', 'utf16le'), photograph(), '\x7fELF\x02\x01\0', key];
  expect(heads.map((head) => isSupportedContent(Buffer.from(head)))).toEqual([true, true, true, false, false]);
});

test('many files at once each get their own result, around one that is corrupt', async () => {
  const word = docx(wordParagraph('Cut short'));
  const requests = Array.from({ length: 100 }, (_, index) =>
    index === 50 ? request('a.docx', word.subarray(0, word.length - 40)) : request('a.txt', `Note ${index}`),
  );
  const outcomes = await Promise.all(
    requests.map((one) =>
      cracker.crack(one).then(
        ({ content }) => content,
        ({ code }) => code,
      ),
    ),
  );
  expect(outcomes).toEqual(requests.map((_, index) => (index === 50 ? 'corrupt' : `Note ${index}`)));
});

test.each([
  ['a.txt', '', 'empty'],
  ['a.html', '<p> </p>', 'empty'],
  ['a.pdf', '<html>Not found</html>', 'corrupt'],
  ['a.xlsx', 'just words', 'corrupt'],
  ['a.pem', 'words', 'unsupported'],
  ['program', '\x7fELF\0', 'unsupported'],
])('%s holding %j is rejected as %s', async (name, content, code) => {
  await expect(cracker.crack(request(name, content))).rejects.toMatchObject({ name: 'GristmillError', code });
});

test('binary data named as text is rejected as corrupt', async () => {
  const bytes = gzipSync(Array.from({ length: 500 }, (_, index) => index ** 3).join());
  await expect(cracker.crack(request('a.txt', bytes))).rejects.toMatchObject({ code: 'corrupt' });
});

test.each([
  [{ timeoutMs: 1 }, 'timedOut'],
  [{ memoryLimitBytes: 1 }, 'tooLarge'],
])('the limit %j ends a parser as %s', async (options, code) => {
  const limited = new Cracker(options);
  await expect(limited.crack(request('a.md', 'Some *words*\n\n'.repeat(500_000)))).rejects.toMatchObject({ code });
  await limited.close();
});
