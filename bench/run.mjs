import { existsSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, machine, release, totalmem, type } from 'node:os';
import { Argument, InvalidArgumentError, program } from 'commander';
import { execute } from './support/command.mjs';
import { figure, targetTable } from './support/markdown.mjs';
import { inProject } from './support/paths.mjs';

const NAMES = [
  'throughput',
  'slots',
  'limits',
  'rerun',
  'report',
  'memory',
  'export',
  'dedupe',
  'dedupe-memory',
  'checker',
  'scoring',
  'hanabi-engine',
  'hanabi-bots',
  'hanabi-rater',
  'gym',
  'serve',
  'training',
];

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0, such as 2000.');
  return Number(text);
}

program
  .name('node bench/run.mjs')
  .description('Run the named benchmarks, or all, and print Markdown. Run "npm run build" first.')
  .addArgument(new Argument('[names...]', 'the benchmarks to run').choices(NAMES))
  .option(
    '--rows <n>',
    'rows in place of the full size (for memory and export, the larger of its two sizes)',
    count,
  )
  .option('--repeat <n>', 'runs to take the median of', count)
  .addHelpText(
    'after',
    `
Environment:
  ROLLMILL_BENCH_CACHE     the folder for peers and scratch stores (default: .cache/bench)
  ROLLMILL_REFERENCE_DATA  the folder that holds reasoning/gsm8k_model_solutions.jsonl

The peers are pinned for Python 3.11, and installed from PyPI on first use.
scoring downloads a model from the Hugging Face hub. hanabi-engine also needs CMake and a C++ compiler.`,
  )
  .parse();

const main = inProject('dist/cli/main.js');
if (!existsSync(main)) program.error('error: rollmill is not built. Run "npm run build" first.');
const version = (await execute([process.execPath, main, '--version'])).stdout.trim();
const hardware = `${availableParallelism()} cores of ${cpus()[0].model}, ${figure(totalmem() / 2 ** 30)} GiB, ${type()} ${release()} on ${machine()}`;

for (const name of program.args.length > 0 ? program.args : NAMES) {
  console.error(`Running ${name}`);
  const setting = `rollmill ${version}, Node ${process.versions.node}; ${hardware}; load ${figure(loadavg()[0], 1)} at the start.`;
  const { default: benchmark } = await import(`./${name}.mjs`);
  const { skipped, method, results, targets } = await benchmark(program.opts());
  const blocks = skipped ? [`Skipped. ${skipped}`] : [method, results, targetTable(targets), setting];
  console.log(`## ${name}\n\n${blocks.join('\n\n')}\n`);
}
