// Enough of SQL Server's wire protocol for the real driver to log in and get rows. It understands no SQL.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

export type Cell = string | number | bigint | null;
export type Answer = (sql: string, parameter: string | undefined) => Cell[][];

const [RPC, REPLY, LOGIN, PRELOGIN] = [0x03, 0x04, 0x10, 0x12];
const hex = (digits: string) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const NO_ENCRYPTION = hex('00 000b 0006 01 0011 0001 ff 100000000000 02');
const LOGIN_ACCEPTED = hex('ad 0a00 01 74000004 00 10000000');
const DONE = hex('fd 0000 0000 0000000000000000');

export async function startScriptedSqlServer(answer: Answer): Promise<number> {
  const server = createServer((socket) => {
    let [input, message] = [Buffer.alloc(0), Buffer.alloc(0)];
    socket.on('error', () => {});
    socket.on('data', (bytes) => {
      input = Buffer.concat([input, bytes]);
      while (input.length >= 8 && input.length >= input.readUInt16BE(2)) {
        const [type, isLast] = [input[0], input[1] & 1];
        message = Buffer.concat([message, input.subarray(8, input.readUInt16BE(2))]);
        input = input.subarray(input.readUInt16BE(2));
        if (!isLast) continue;
        if (type === PRELOGIN) send(socket, [NO_ENCRYPTION]);
        else if (type === LOGIN) send(socket, [LOGIN_ACCEPTED, DONE]);
        else if (type !== RPC) send(socket, [DONE]);
        else {
          const [sql, , parameter] = textsOf(message);
          send(socket, [...resultOf(answer(sql, parameter)), DONE]);
        }
        message = Buffer.alloc(0);
      }
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

function send(socket: Socket, tokens: Buffer[]): void {
  const bytes = Buffer.concat(tokens);
  for (let at = 0; at < bytes.length; at += 4000) {
    const body = bytes.subarray(at, at + 4000);
    const header = Buffer.from([REPLY, at + 4000 >= bytes.length ? 1 : 0, 0, 0, 0, 0, 1, 0]);
    header.writeUInt16BE(body.length + 8, 2);
    socket.write(Buffer.concat([header, body]));
  }
}

/** The arguments of `sp_executesql`, each a short `nvarchar`. */
function textsOf(call: Buffer): string[] {
  const texts: string[] = [];
  for (let at = call.readUInt32LE(0) + 6; at < call.length; ) {
    const start = at + call[at] * 2 + 12;
    at = start + call.readUInt16LE(start - 2);
    texts.push(call.toString('utf16le', start, at));
  }
  return texts;
}

/** A column is an `int`, a `bigint` or an `nvarchar`, by its values. */
function resultOf(rows: Cell[][]): Buffer[] {
  if (rows.length === 0) return [];
  const widths = rows[0].map((_, at) => ({ number: 4, bigint: 8 })[typeof rows.find((row) => row[at] !== null)?.[at]]);
  const columns = widths.map((width) => hex(`00000000 0100 ${width ? `26 0${width}` : 'e7 401f 0904d00034'} 00`));
  const cells = rows.flatMap((row) => [hex('d1'), ...row.map((cell, at) => cellOf(cell, widths[at]))]);
  return [Buffer.from([0x81, widths.length, 0]), ...columns, ...cells];
}

function cellOf(cell: Cell, width: number | undefined): Buffer {
  if (cell === null) return hex(width ? '00' : 'ffff');
  if (width) return Buffer.from([width, ...new Uint8Array(BigInt64Array.of(BigInt(cell)).buffer, 0, width)]);
  const text = Buffer.from(String(cell), 'utf16le');
  return Buffer.concat([Buffer.from([text.length & 255, text.length >> 8]), text]);
}
