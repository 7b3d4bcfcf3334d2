// JSON as people keep it in files: with comments, trailing commas and `{{name}}`, in any encoding.
import {
  createScanner,
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { chooseEncoding, decodeText } from '../crack/decode.js';
import { messageOf } from '../definitions/errors.js';
import type { Finding } from '../definitions/pipeline.js';
import {
  formatPlace,
  isError,
  type Place,
  type Remark,
  repeatsAmong,
  warningAt,
} from '../definitions/schemas/remarks.js';
import { type Gap, PLACEHOLDER, type Variables } from './variables.js';

export const MAX_FILE_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 64;
const MAX_FINDINGS = 200;

const SYNTAX_FAULTS: Record<string, string> = {
  InvalidSymbol: 'names and text go in straight double quotes, and true, false and null in lower case',
  InvalidNumberFormat: 'a number is malformed',
  PropertyNameExpected: 'a name in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'a file holds one object, and this one goes on after it',
  UnexpectedEndOfComment: 'a comment is not closed',
  UnexpectedEndOfString: 'a text is not closed on its line',
  UnexpectedEndOfNumber: 'a number is malformed',
  InvalidUnicode: 'a backslash in text is written twice, and \\u takes four hex digits',
  InvalidEscapeCharacter: 'a backslash in text is written twice',
  InvalidCharacter: 'a tab in text is written \\t',
};

class SyntaxFault extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

export class JsonFile {
  /** Undefined if there is a `fault`. */
  readonly value: unknown;
  readonly fault?: Finding;
  readonly gaps: Gap[] = [];
  readonly doubts: Remark[] = [];
  private readonly text: string = '';
  private readonly root?: Node;
  /** The offsets of placeholders that stand outside quotes. */
  private readonly unquoted = new Set<number>();

  constructor(
    readonly path: string,
    bytes: Buffer,
    private readonly variables: Variables,
  ) {
    try {
      if (bytes.length > MAX_FILE_BYTES)
        throw new Error(`the file is too large: the limit is ${MAX_FILE_BYTES / 2 ** 20} MB`);
      const { encoding, warnings } = chooseEncoding(bytes);
      if (warnings.length > 0)
        this.doubts.push(warningAt([], `the file was taken to be in ${encoding}: save it as UTF-8`));
      this.text = decodeText(bytes, encoding);
      this.root = this.parse();
      this.value = this.valueAt(this.root, []);
    } catch (error) {
      const position = this.positionOf(error instanceof SyntaxFault ? error.offset : 0);
      this.fault = { severity: 'error', file: path, ...position, path: '', message: messageOf(error) };
    }
  }

  /** Each once, in the order of the file. Past a limit they are only counted, warnings before errors. */
  locateAll(remarks: readonly Remark[]): Finding[] {
    const distinct = [...new Map(remarks.map((remark) => [`${remark.place} ${remark.message}`, remark])).values()];
    const rest = distinct.sort((a, b) => +isError(b) - +isError(a)).splice(MAX_FINDINGS);
    const findings = distinct
      .map((remark) => this.locate(remark))
      .sort((a, b) => a.line - b.line || a.column - b.column);
    if (rest.length === 0) return findings;
    return [...findings, this.locate({ ...rest[0], message: `${rest.length} more findings are not shown` })];
  }

  /** A remark about something absent lands on the nearest thing that is there. */
  locate({ severity, place, message }: Remark): Finding {
    let node = this.root;
    for (const step of place) {
      const child = node && findNodeAtLocation(node, [step]);
      if (!child) break;
      node = child;
    }
    const { offset = 0 } = (node?.parent?.type === 'property' ? node.parent : node) ?? {};
    const [path, shown] = [formatPlace(place), message].map((text) => this.variables.conceal(text));
    return { severity, file: this.path, ...this.positionOf(offset), path, message: shown };
  }

  private positionOf(offset: number): { line: number; column: number } {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    return { line: lines.length, column: (lines.at(-1) as string).length + 1 };
  }

  private parse(): Node {
    if (this.text.trim() === '') throw new SyntaxFault(0, 'the file is empty');
    const errors: ParseError[] = [];
    const root = parseTree(this.parsableText(), errors, { allowTrailingComma: true });
    if (root && errors.length === 0) return root;
    const [{ offset, error }] = errors;
    if (/^(```|POST |PUT )/.test(this.text.slice(offset)))
      throw new SyntaxFault(
        offset,
        'the file must hold the JSON alone, without a code fence or the lines of a request',
      );
    const code = printParseErrorCode(error);
    throw new SyntaxFault(offset, `this is not valid JSON: ${SYNTAX_FAULTS[code] ?? code}`);
  }

  /** The text with every offset kept, placeholders in quotes, and plain spaces for those that web pages use. */
  private parsableText(): string {
    const { text } = this;
    const scanner = createScanner(text, true);
    const placeholder = new RegExp(PLACEHOLDER.source, 'y');
    const pieces: string[] = [];
    const closers: string[] = [];
    let copied = 0;
    while (scanner.getPosition() < text.length) {
      scanner.scan();
      const offset = scanner.getTokenOffset();
      placeholder.lastIndex = offset;
      const found = placeholder.exec(text)?.[0];
      if (found) {
        this.unquoted.add(offset);
        scanner.setPosition(offset + found.length);
      } else if (text[offset] === '{' || text[offset] === '[') {
        closers.push(text[offset] === '{' ? '}' : ']');
      } else if (text[offset] === closers.at(-1)) {
        closers.pop();
      }
      if (closers.length > MAX_DEPTH)
        throw new SyntaxFault(offset, `the file is nested too deeply: the limit is ${MAX_DEPTH} levels`);
      const token = text.slice(offset, scanner.getPosition());
      const mended = found
        ? `"${found.slice(1, -1)}"`
        : token.replace(/^(?!").*/s, (bare) => bare.replace(/[\s\u200b]/g, ' '));
      if (mended === token) continue;
      pieces.push(text.slice(copied, offset), mended);
      copied = scanner.getPosition();
    }
    return pieces.join('') + text.slice(copied);
  }

  private valueAt(node: Node, place: Place): unknown {
    const { type, children = [] } = node;
    if (type === 'array') return children.map((child, at) => this.valueAt(child, [...place, at]));
    if (type === 'string')
      return this.unquoted.has(node.offset) ? this.bareValue(node, place) : this.filled(node.value, place);
    if (type !== 'object') return node.value;
    const members = children.map((property) => property.children as Node[]);
    const names = members.map(([name]) => this.filled(name.value, [...place, name.value]));
    const [repeat] = repeatsAmong(names);
    if (repeat !== undefined) {
      const first = this.positionOf(children[names.indexOf(names[repeat])].offset);
      throw new SyntaxFault(
        children[repeat].offset,
        `"${members[repeat][0].value}" is given twice: here and on line ${first.line}`,
      );
    }
    return Object.fromEntries(members.map(([, value], at) => [names[at], this.valueAt(value, [...place, names[at]])]));
  }

  /** Outside quotes, a variable gives a number, true, false or null if it spells one, and else text. */
  private bareValue(node: Node, place: Place): unknown {
    const text = this.filled(`{${node.value}}`, place);
    return /^\s*(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)\s*$/.test(text) ? JSON.parse(text) : text;
  }

  private filled(text: string, place: Place): string {
    return this.variables.fill(text, (name) => this.gaps.push({ place, name }));
  }
}
