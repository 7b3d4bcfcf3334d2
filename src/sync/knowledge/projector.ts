import type { KnowledgeStoreDefinition } from '../../definitions/skillset.js';
import { compileInputs, type Reader } from '../../enrich/inputs.js';
import { EACH, equalButForCase, formatPath } from '../../enrich/path.js';
import type { TreeNode, Warn } from '../../enrich/tree.js';
import { SAS_TOKEN } from '../reading/blob-reader.js';
import { groupBy } from './group-by.js';
import { type Projection, projectionsOf } from './layout.js';
import { folderOf, shortHash } from './names.js';
import { type Keys, objectOf, rowOf } from './shaping/content.js';
import { imageNameOf, isImage } from './shaping/images.js';

const IMAGE_PATH = 'imagePath';

/** One row, object or file, as plain data. */
export interface Projected {
  scope: string;
  /** The document's folder or partition. */
  folder: string;
  place: string;
  /** A row key, or a file's name. */
  name: string;
  /** JSON, or an image in base64. */
  content: string;
}

export interface Projector {
  (tree: TreeNode, documentKey: string, warn: Warn): Projected[];
  /** Gives images their `imagePath`, which skills and mappings may read before the files exist. */
  deriverFor(documentKey: string): ((node: TreeNode, name: string) => unknown) | undefined;
}

interface Match {
  node: TreeNode;
  value: unknown;
  name: string;
  /** What others refer to it by: a row's key, or a blob's path from the top of the store. */
  key: string;
}

/** Documents that have the same key get the same generated keys, unless their `scope` differs. */
export function compileProjector(definition: KnowledgeStoreDefinition, scope: string = ''): Projector {
  const projections = projectionsOf(definition);
  const matchers = projections.map((projection) => {
    const sharers = projections.filter(({ place }) => equalButForCase(place, projection.place));
    return compileMatcher(projection, [scope, projection.place, sharers.indexOf(projection)].join('\0'));
  });

  function project(tree: TreeNode, documentKey: string, warn: Warn): Projected[] {
    const folder = folderOf(documentKey);
    const matches = new Map(projections.map((projection, at) => [projection, matchers[at](tree, folder, warn)]));
    const projected = new Map<string, Projected>();
    for (const [projection, own] of matches) {
      const { kind, place } = projection;
      const keysOf = keyFinder(projection, matches);
      for (const match of own) {
        const { value, name } = match;
        const content =
          kind === 'file'
            ? String(value)
            : (kind === 'table' ? rowOf : objectOf)(projection, value, keysOf(match), warn);
        projected.set(`${place}/${name}`, { scope, folder, place, name, content });
      }
    }
    return [...projected.values()];
  }

  const hasFiles = projections.some(({ kind }) => kind === 'file');
  return Object.assign(project, { deriverFor: (key: string) => (hasFiles ? imagePathDeriver(key) : undefined) });
}

function imagePathDeriver(documentKey: string): (node: TreeNode, name: string) => string | undefined {
  return (node, name) =>
    name === IMAGE_PATH && isImage(node.value)
      ? `${folderOf(documentKey)}/${imageNameOf(node.value, ancestorOf(node, 0))}`
      : undefined;
}

/** A generated key is a hash of `seed` and the document, then the node's position under each star. */
function compileMatcher(projection: Projection, seed: string): (tree: TreeNode, folder: string, warn: Warn) => Match[] {
  const { kind, name: placeName, path } = projection;
  const subject = `${kind === 'table' ? 'table' : 'container'} "${placeName}"`;
  const read = readerOf(projection);
  return (tree, folder, warn) => {
    const nodes = tree.match(path, warn);
    if (!nodes) warn(`${subject} gets nothing, as ${formatPath(path)} is missing`);
    const stem = shortHash(`${seed}\0${folder}`);
    return (nodes ?? []).flatMap((node): Match[] => {
      const value = read(node, warn);
      const blob = (name: string, value: unknown): Match[] => [
        { node, value, name, key: `${placeName}/${folder}/${name}` },
      ];
      if (kind === 'file') {
        if (isImage(value)) return blob(imageNameOf(value, tree), value.data);
        warn(`${subject} gets no file, as ${formatPath(path)} is not a normalized image`);
        return [];
      }
      const positions = node.path.filter((_step, at) => path[at] === EACH).map((step) => step.padStart(4, '0'));
      const key = [stem, ...positions].join('-');
      return kind === 'table' ? [{ node, value, name: key, key }] : blob(`${key}.json`, value);
    });
  };
}

function readerOf({ definition, path }: Projection): Reader {
  if ('inputs' in definition) return compileInputs(definition.inputs, path);
  // The whole document may hold a signature for its blob, which is a secret.
  if (path.length === 0) return ({ value }) => ({ ...(value as object), [SAS_TOKEN]: undefined });
  return ({ value }) => value;
}

function keyFinder(
  { path, keyName, references }: Projection,
  matches: ReadonlyMap<Projection, Match[]>,
): (match: Match) => Keys {
  const finders = references.map(({ name, target }) => {
    // Two matches are related if they pass through the same node at the end of the shorter path.
    const depth = Math.min(path.length, target.path.length);
    const isList = target.path.slice(depth).includes(EACH);
    const related = groupBy(matches.get(target) ?? [], ({ node }) => ancestorOf(node, depth));
    return (node: TreeNode): Keys[number] => {
      const keys = related.get(ancestorOf(node, depth))?.map(({ key }) => key);
      return [name, isList ? keys : keys?.[0]];
    };
  });
  return ({ node, key }) => {
    const own: Keys = keyName === undefined ? [] : [[keyName, key]];
    return [...own, ...finders.map((find) => find(node))];
  };
}

function ancestorOf(node: TreeNode, depth: number): TreeNode {
  let ancestor = node;
  for (let steps = node.path.length - depth; steps > 0 && ancestor.parent; steps--) ancestor = ancestor.parent;
  return ancestor;
}
