import { defineConfig } from 'vitest/config';

const shared = {
  testTimeout: 120_000,
  hookTimeout: 600_000,
  env: { AWS_EC2_METADATA_DISABLED: 'true' },
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...shared, name: 'offline', include: ['tests/**/*.test.ts'], exclude: ['tests/{real,services}/**'] } },
      // These start PostgreSQL, MariaDB and moto, which .ci/install-services installs.
      { test: { ...shared, name: 'services', include: ['tests/services/**/*.test.ts'] } },
      // These need models from the hub, and some need sample documents: see docs/development.md.
      { test: { ...shared, name: 'real', include: ['tests/real/**/*.test.ts'], testTimeout: 900_000 } },
    ],
  },
});
