import type { DeletionPolicy } from '../../definitions/data-source.js';
import { equalButForCase } from '../../enrich/path.js';

export interface SoftDeletion {
  isColumn(name: string): boolean;
  marks(values: Record<string, unknown>): boolean;
}

/** Databases spell a true flag in several ways, and definitions do too. */
function spelling(value: unknown): string {
  const text = String(value).toLowerCase();
  return text === 'true' ? '1' : text === 'false' ? '0' : text;
}

export function softDeletionOf(policy: DeletionPolicy | undefined): SoftDeletion {
  if (policy?.kind !== 'SoftDeleteColumnDeletionDetectionPolicy') return { isColumn: () => false, marks: () => false };
  const { softDeleteColumnName: column, softDeleteMarkerValue: marker } = policy;
  const isColumn = (name: string): boolean => equalButForCase(name, column);
  return {
    isColumn,
    marks(values) {
      const value = values[Object.hasOwn(values, column) ? column : (Object.keys(values).find(isColumn) ?? column)];
      return value !== undefined && value !== null && spelling(value) === spelling(marker);
    },
  };
}
