import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { azureTokenSource } from '../../src/sources/azure/identity.js';
import { parseStorageConnection } from '../../src/sources/azure/storage-connection.js';
import { ConnectionString } from '../../src/sources/connection-string.js';
import { optionalPackage } from '../../src/sources/optional-package.js';
import { splitName } from '../../src/sources/sql/names.js';
import { loginOf, pairsOf } from '../../src/sources/sql/server.js';

const seeded = { seed: 1, numRuns: 200 };

describe('storage connection strings', () => {
  const blobEndpoint = 'https://mill.blob.core.windows.net';
  test.each([
    [
      'DefaultEndpointsProtocol=https;AccountName=mill;AccountKey=a2V5==;EndpointSuffix=core.chinacloudapi.cn',
      { tableEndpoint: 'https://mill.table.core.chinacloudapi.cn', access: { kind: 'key', accountKey: 'a2V5==' } },
    ],
    [' accountname = mill ;\r\n ACCOUNTKEY = a2V5 ;; ', { blobEndpoint, access: { kind: 'key', accountKey: 'a2V5' } }],
    [
      `BlobEndpoint=${blobEndpoint}/;SharedAccessSignature=?sv=1&sig=x%3D;`,
      { blobEndpoint, access: { token: 'sv=1&sig=x%3D' } },
    ],
    [
      `ContainerSharedAccessUri=${blobEndpoint}/docs?sig=x;`,
      { blobEndpoint, container: 'docs', access: { token: 'sig=x' } },
    ],
    ['http://127.0.0.1:1/mill?sig=x', { blobEndpoint: 'http://127.0.0.1:1/mill', container: undefined }],
    [
      'ResourceId=/subscriptions/0/providers/Microsoft.Storage/storageAccounts/mill/;',
      { blobEndpoint, access: { kind: 'identity' } },
    ],
    [
      'UseDevelopmentStorage=true',
      { tableEndpoint: 'http://127.0.0.1:10002/devstoreaccount1', access: { kind: 'key' } },
    ],
  ])('%s', (text, expected) => expect(parseStorageConnection(text)).toMatchObject(expected));

  test.each([
    ['hush', 'has no Name=value at character 1'],
    ['hush==', 'names no storage account'],
    ['AccountName=mill;AcountKey=hush', 'has no AccountKey'],
    ['BlobEndpoint=hush;AccountKey=hush', 'URL for BlobEndpoint'],
  ])('%s is refused without being shown', (text, cause) => {
    expect(() => parseStorageConnection(text)).toThrow(cause);
    expect(() => parseStorageConnection(text)).not.toThrow('hush');
  });
});

describe('database connection strings', () => {
  test('any password survives quotes, braces and URLs', () => {
    const passwords = fc.string({ minLength: 1, unit: fc.constantFrom(...'a é;="\'{}\\@/#?%:') });
    const property = fc.property(passwords, (password) => {
      for (const text of [
        `Server=db,7;Password="${password.replaceAll('"', '""')}";Database=d`,
        `Host=db:7;Pwd={${password.replaceAll('}', '}}')}};Database=d;`,
        `host=db port=7 password='${password.replace(/['\\]/g, '\\$&')}' dbname=d`,
        `postgres://u:${encodeURIComponent(password)}@db:7/d`,
      ])
        expect(loginOf(pairsOf(text))).toMatchObject({ server: 'db', port: 7, password, database: 'd' });
    });
    fc.assert(property, seeded);
  });

  test('a password that was cut short is not shown', () => {
    const pairs = new ConnectionString('Password=first;hush=more');
    pairs.get('Password');
    expect(() => pairs.refuseOthers()).toThrow(/^the connection string has a setting \(number 2\), which/);
    expect(() => pairsOf('mysql://u:12/hush@db/d')).toThrow(/^the connection string is not a valid URL/);
  });

  test('any name survives brackets', () => {
    const names = fc.array(fc.string({ minLength: 1, unit: fc.constantFrom(...'a .[]"`') }), { minLength: 1 });
    const bracketed = (parts: string[]) => parts.map((part) => `[${part.replaceAll(']', ']]')}]`).join('.');
    fc.assert(
      fc.property(names, (parts) => void expect(splitName(bracketed(parts))).toEqual(parts)),
      seeded,
    );
    for (const name of ['', 'a.', '[a', 'a..b']) expect(() => splitName(name)).toThrow('is not the name of a table');
  });
});

describe('tokens', () => {
  function tokensLasting(...lives: number[]) {
    let count = 0;
    async function getToken(scopes) {
      const life = lives[count++];
      if (life < 0) throw new Error('signed out');
      return { token: `${scopes} ${count}`, expiresOnTimestamp: Date.now() + life };
    }
    return azureTokenSource('scope', { azureCredential: { getToken } });
  }

  test('one is shared until it is about to expire', async () => {
    const token = tokensLasting(1000, 3_600_000);
    expect(await Promise.all([token(), token()])).toEqual(['scope 1', 'scope 1']);
    expect([await token(), await token()]).toEqual(['scope 2', 'scope 2']);
  });

  test('a failure is not kept', async () => {
    const token = tokensLasting(-1, 3_600_000);
    await expect(token()).rejects.toThrow('no Azure token for scope: signed out');
    expect(await token()).toBe('scope 2');
  });
});

test('a missing driver is named, with the command that installs it', async () => {
  const missing = Object.assign(new Error("Cannot find package 'pg' imported from here"), {
    code: 'ERR_MODULE_NOT_FOUND',
  });
  await expect(optionalPackage('pg', 'PostgreSQL', Promise.reject(missing))).rejects.toThrow(
    /needs the package pg.*npm install pg@8$/,
  );
});
