import { defineConfig } from 'vitest/config';

/** These run a real model, whose threads collapse when they compete. */
const ALONE = [
  'test/models/{real-model,real-scoring,structured,reply-logprobs}.test.ts',
  'test/pipelines/{hanabi,ready-made}.test.ts',
  'test/stages/export-atropos.test.ts',
  'test/package.test.ts',
];

/** Memory shows only at a size that takes minutes, so this waits for `npm run test:full`. */
const SCALE = 'test/pipelines/scale.test.ts';
const isFull = process.env.ROLLMILL_TEST_SIZE === 'full';

export default defineConfig({
  test: {
    testTimeout: isFull ? 3_600_000 : 300_000,
    hookTimeout: 300_000,
    // Tests import the built package, as users do, and Node must load it untouched.
    server: { deps: { external: [/\/dist\//] } },
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: [...ALONE, SCALE],
          maxWorkers: '100%',
          sequence: { groupOrder: 1 },
        },
      },
      {
        extends: true,
        test: {
          name: 'alone',
          include: isFull ? [...ALONE, SCALE] : ALONE,
          maxWorkers: 1,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
