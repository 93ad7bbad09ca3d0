import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: process.env.ROLLMILL_TEST_SIZE === 'full' ? 1_800_000 : 300_000,
    hookTimeout: 300_000,
    // Tests import the built package, as users do, and Node must load it untouched.
    server: { deps: { external: [/\/dist\//] } },
  },
});
