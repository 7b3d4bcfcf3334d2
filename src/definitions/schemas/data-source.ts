import { z } from 'zod';
import {
  type ChangePolicy,
  DATA_SOURCE_TYPES,
  type DataSourceDefinition,
  type DeletionPolicy,
  holdsFiles,
} from '../data-source.js';
import { type Read, readDefinition } from './read.js';
import { errorAt, type Remark } from './remarks.js';
import {
  ACCESS_RULES,
  COMMON_PROPERTIES,
  choice,
  identity,
  ignored,
  optionalText,
  refused,
  resourceName,
  text,
  unlessEmpty,
} from './values.js';

export const POLICY_PREFIX = '#Microsoft.Azure.Search.';

const TYPE = '@odata.type';

function policyKind<const Kind extends string>(kinds: readonly Kind[]): z.ZodType<Kind> {
  const bare = (value: unknown): unknown => (typeof value === 'string' ? value.split('.').at(-1) : value);
  return z.preprocess(bare, choice(kinds));
}

/** `needy` is the kind of policy that takes all the other properties. The other kind takes none. */
function policy<Policy>(needy: string, other: string, properties: Record<string, z.ZodType>): z.ZodType<Policy> {
  return z
    .strictObject({ [TYPE]: policyKind([needy, other]), ...z.object(properties).partial().shape })
    .transform(({ [TYPE]: kind, ...given }: Record<string, unknown>, context) => {
      for (const name of Object.keys(properties)) {
        const message = kind === needy ? 'is missing' : `is not a property of ${other}`;
        if ((kind === needy) !== name in given) context.addIssue({ code: 'custom', path: [name], message });
      }
      return { kind, ...given } as Policy;
    });
}

const marker = z.preprocess((value) => (typeof value === 'object' ? value : String(value)), z.string());

const dataSource = z.strictObject({
  ...COMMON_PROPERTIES,
  name: resourceName,
  type: choice(DATA_SOURCE_TYPES, { documentdb: 'cosmosdb', postgres: 'postgresql' }),
  subtype: ignored,
  credentials: z.strictObject({ connectionString: optionalText }).default({ connectionString: undefined }),
  container: z.strictObject({ name: text, query: optionalText }),
  identity,
  indexerPermissionOptions: refused(ACCESS_RULES),
  dataChangeDetectionPolicy: unlessEmpty(
    policy<ChangePolicy>('HighWaterMarkChangeDetectionPolicy', 'SqlIntegratedChangeTrackingPolicy', {
      highWaterMarkColumnName: text,
    }),
  ),
  dataDeletionDetectionPolicy: unlessEmpty(
    policy<DeletionPolicy>('SoftDeleteColumnDeletionDetectionPolicy', 'NativeBlobSoftDeleteDeletionDetectionPolicy', {
      softDeleteColumnName: text,
      softDeleteMarkerValue: marker,
    }),
  ),
});

export function readDataSource(given: unknown): Read<DataSourceDefinition> {
  return readDefinition(dataSource, given, (parsed, remarks) => {
    const { name, type, credentials, container, dataChangeDetectionPolicy, dataDeletionDetectionPolicy } = parsed;
    const policies = { dataChangeDetectionPolicy, dataDeletionDetectionPolicy };
    const definition = { name, type, credentials, container, identity: parsed.identity, ...policies };
    remarks.push(...misfitPolicies(definition));
    return definition;
  });
}

function* misfitPolicies(source: DataSourceDefinition): Iterable<Remark> {
  const { type, dataChangeDetectionPolicy: change, dataDeletionDetectionPolicy: deletion } = source;
  if (change?.kind === 'SqlIntegratedChangeTrackingPolicy' && type !== 'azuresql') {
    yield errorAt(['dataChangeDetectionPolicy'], `${change.kind} is for a source of type azuresql, not ${type}`);
  }
  // Azure's portal writes this one into blob sources, where it restates the default.
  const isDefault = (column: string): boolean => column.toLowerCase() === 'metadata_storage_last_modified';
  if (
    change &&
    'highWaterMarkColumnName' in change &&
    holdsFiles(source) &&
    !isDefault(change.highWaterMarkColumnName)
  ) {
    const message = `${change.kind} is for databases. A source of type ${type} finds changed files by itself`;
    yield errorAt(['dataChangeDetectionPolicy'], message);
  }
  if (deletion?.kind === 'NativeBlobSoftDeleteDeletionDetectionPolicy' && !holdsFiles(source)) {
    const message = `${deletion.kind} is for files. A source of type ${type} takes SoftDeleteColumnDeletionDetectionPolicy`;
    yield errorAt(['dataDeletionDetectionPolicy'], message);
  }
}
