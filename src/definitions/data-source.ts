export const DATA_SOURCE_TYPES = [
  'folder',
  'azureblob',
  'adlsgen2',
  's3',
  'azuresql',
  'postgresql',
  'mysql',
  'sqlite',
  'cosmosdb',
] as const;
export type DataSourceType = (typeof DATA_SOURCE_TYPES)[number];

/** Each `@odata.type` is without its `#Microsoft.Azure.Search.` */
export type ChangePolicy =
  | { kind: 'HighWaterMarkChangeDetectionPolicy'; highWaterMarkColumnName: string }
  | { kind: 'SqlIntegratedChangeTrackingPolicy' };

export type DeletionPolicy =
  | { kind: 'SoftDeleteColumnDeletionDetectionPolicy'; softDeleteColumnName: string; softDeleteMarkerValue: string }
  /** Deletes what a complete listing lacks. */
  | { kind: 'NativeBlobSoftDeleteDeletionDetectionPolicy' };

export interface DataSourceDefinition {
  name: string;
  type: DataSourceType;
  credentials: { connectionString?: string };
  /** A folder, container, bucket, table, view or collection. `query` is a folder within it, or Cosmos DB's SQL. */
  container: { name: string; query?: string };
  /** A user-assigned identity's resource id. */
  identity?: { userAssignedIdentity?: string };
  dataChangeDetectionPolicy?: ChangePolicy;
  dataDeletionDetectionPolicy?: DeletionPolicy;
}

/** Whether its items are files, to which parsing modes apply. */
export function holdsFiles({ type }: DataSourceDefinition): boolean {
  return type === 'folder' || type === 'azureblob' || type === 'adlsgen2' || type === 's3';
}
