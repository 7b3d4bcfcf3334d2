// The values of `{{name}}`. They are often secrets.
import { errorAt, type Place, type Remark } from '../definitions/schemas/remarks.js';

export const PLACEHOLDER = /\{\{ {0,8}([A-Za-z_][\w.-]{0,127}) {0,8}\}\}/g;

/** A shorter value may be an ordinary word, and is concealed only where a message quotes it. */
const DISTINCTIVE_LENGTH = 8;
/** Less of a value's start is shared with too much else, as `https://` is. */
const TELLING_START = 16;

/** The variables that may give a placeholder its value, in order. */
function spellingsOf(name: string): string[] {
  const underscored = name.replace(/[-.]/g, '_');
  const upperSnake = underscored.replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '_').toUpperCase();
  return [...new Set([name, underscored, upperSnake])];
}

/** A property whose `{{name}}` has no value. */
export interface Gap {
  place: Place;
  name: string;
}

export function gapError({ place, name }: Gap): Remark {
  return errorAt(place, `{{${name}}} has no value: set the environment variable ${spellingsOf(name).at(-1)}`);
}

export class Variables {
  /** Placeholders by the value that each got. */
  private readonly used = new Map<string, string>();

  constructor(private readonly values: Readonly<Record<string, string | undefined>>) {}

  /** A placeholder that has no value stays, and is reported to `onGap`. */
  fill(text: string, onGap: (name: string) => void): string {
    return text.replace(PLACEHOLDER, (placeholder, name: string) => {
      const value = spellingsOf(name)
        .map((spelling) => this.values[spelling])
        .find((one) => typeof one === 'string' || typeof one === 'number');
      if (value === undefined) onGap(name);
      else if (value !== '') this.used.set(String(value), `{{${name}}}`);
      return String(value ?? placeholder);
    });
  }

  /** Puts the placeholders back for any values that a message repeats, whole or cut short. */
  conceal(message: string): string {
    const longestFirst = [...this.used].sort(([a], [b]) => b.length - a.length);
    let [shown, at] = ['', 0];
    while (at < message.length) {
      const found = longestFirst.find(([value]) => repeatedLength(value, message, at) > 0);
      shown += found ? found[1] : message[at];
      at += found ? repeatedLength(found[0], message, at) : 1;
    }
    return shown;
  }
}

/** How much of `value` the message gives away at that offset. */
function repeatedLength(value: string, message: string, at: number): number {
  let length = 0;
  while (length < value.length && value[length] === message[at + length]) length++;
  if (length < value.length) return length >= TELLING_START ? length : 0;
  const standsAlone = /["/.]/.test(message[at - 1] ?? '') && !/[\w-]/.test(message[at + length] ?? '');
  return length >= DISTINCTIVE_LENGTH || standsAlone ? length : 0;
}
