import { defineConfig } from 'vitest/config';

/** These run a real model, whose threads collapse when they compete, or measure memory. */
const ALONE = [
  'test/models/{real-model,real-scoring,structured,reply-logprobs}.test.ts',
  'test/pipelines/{hanabi,ready-made,scale}.test.ts',
  'test/stages/export-atropos.test.ts',
  'test/package.test.ts',
];

export default defineConfig({
  test: {
    testTimeout: process.env.ROLLMILL_TEST_SIZE === 'full' ? 3_600_000 : 300_000,
    hookTimeout: 300_000,
    // Tests import the built package, as users do, and Node must load it untouched.
    server: { deps: { external: [/\/dist\//] } },
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: ALONE,
          maxWorkers: '100%',
          sequence: { groupOrder: 1 },
        },
      },
      { extends: true, test: { name: 'alone', include: ALONE, maxWorkers: 1, sequence: { groupOrder: 2 } } },
    ],
  },
});
