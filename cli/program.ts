import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const program = new Command('rollmill')
  .description(
    'A build system for post-training data: generate problems, call models, score replies, export datasets.',
  )
  .version(version)
  .option('--store <dir>', 'the folder for shards, replies and runs (default: .rollmill)')
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    'after',
    '\nExample:\n  rollmill run quickstart\n\nExit codes: 0 done, 1 incomplete, 2 a mistake, 3 a gate or audit failed.',
  )
  .exitOverride();

/** Each command's module loads only when it runs, so that help is quick. */
function command(usage: string, summary: string, examples: string[]): Command {
  const [name = '', ...parameters] = usage.split(' ');
  const added = program.command(name).description(summary);
  for (const parameter of parameters) added.argument(parameter);
  return added
    .addHelpText(
      'after',
      `\nExample${examples.length > 1 ? 's' : ''}:\n${examples.map((line) => `  rollmill ${line}`).join('\n')}`,
    )
    .action(async () => {
      const module = (await import(`./commands/${name}.js`)) as {
        default(...args: unknown[]): Promise<number>;
      };
      process.exitCode = await module.default(added.optsWithGlobals(), ...added.processedArgs);
    });
}

const runOption = (more = ''): Option =>
  new Option('--run <run>', `an id, a tag, "latest", "previous" or "last-good"${more}`).default('latest');
const withinOption = (): Option =>
  new Option('--pipeline <name>', 'look for runs in this pipeline (default: that of the latest run)');
const taskOption = (): Option =>
  new Option('--option <key=value>', 'set an option of the task (repeatable)').argParser(collect);
const pipelineOption = (): Option =>
  new Option('--pipeline <file>', "lend this pipeline's models to the task's roles");
const workersOption = (): Option =>
  new Option('--workers <n>', 'threads for task code (default: one a core)').argParser(positiveInteger);

command(
  'run <pipeline>',
  'Build what is missing, from a YAML, JSON or TypeScript file or a ready-made name.',
  ['run quickstart', 'run pipeline.yaml --limit 10 --set models.teacher.temperature=0.2'],
)
  .option('--set <path=value>', 'change a setting (repeatable)', collect)
  .option('--limit <n>', 'take n problems from each source, and publish no export', positiveInteger)
  .option('--fresh <stage>', 'start a new attempt at a stage, with new replies (repeatable)', collect)
  .option('--dry-run', 'show what would be built, why, and what it would cost; call and store nothing')
  .option('--date <YYYY-MM-DD>', 'the day that "seed: date" stands for (default: today)')
  .option('--tag <name>', 'name the run, if it is complete and passes its gates (repeatable)', collect)
  .option('--new-baseline', 'let no-drop gates pass, so that later runs are compared with this one')
  .option('--retry-failed', 'also retry lasting failures, such as an HTTP 400')
  .addOption(workersOption())
  .option('--json', 'print the result as JSON');

command(
  'sql <query>',
  'Query the views: problems, rollouts, results, steps, rejects, dropped, calls, stages, runs, metrics and stage.NAME.',
  [
    'sql "select model, avg(reward) from results group by model"',
    'sql --run all --format csv "select run, avg(reward) from results group by run"',
  ],
)
  .addOption(runOption(', or "all"'))
  .addOption(withinOption())
  .addOption(
    new Option('--format <format>', 'how to print the rows')
      .choices(['table', 'csv', 'jsonl', 'arrow'])
      .default('table'),
  );

command(
  'score <task> <file>',
  'Score replies in a file ("-" for standard input), and print one JSON line a row.',
  [
    'score qa replies.jsonl',
    'score qa logged.csv --reply response --column question=problem --option tolerance=0.01',
  ],
)
  .option('--reply <column>', 'the column that holds the reply', 'reply')
  .option('--column <task=file>', "the file's name for one of the task's columns (repeatable)", collect)
  .addOption(taskOption())
  .addOption(pipelineOption())
  .addOption(new Option('--decimal <mark>', 'the decimal mark in a CSV file').choices(['point', 'comma']))
  .option('--timeout <seconds>', 'the deadline for one row (default: 60)', positiveNumber)
  .addOption(workersOption());

command('serve', 'Give trainers rewards over HTTP, and print the address.', [
  'serve',
  'serve --pipeline pipeline.yaml --port 9000',
])
  .option('--pipeline <file>', 'score as this pipeline does, with its tasks, options, weights and models')
  .option('--stage <name>', 'the score stage to follow, if the pipeline has several that differ')
  .option('--task <file>', 'also serve a task of your own (repeatable)', collect)
  .option('--host <address>', 'where to listen (default: 127.0.0.1). Any other needs ROLLMILL_TOKEN')
  .option('--port <n>', 'the port, or 0 for any that is free (default: 8765)', portNumber)
  .option('--timeout <seconds>', 'the deadline for one row (default: 60)', positiveNumber)
  .option('--deadline <seconds>', 'the deadline for one request (default: 170)', positiveNumber)
  .addOption(workersOption());

command(
  'replay <file>',
  "Play recorded actions through a task's engine, and print one JSON line an episode.",
  ['replay games.jsonl --task hanabi'],
).option('--task <task>', 'the task for every row (default: each row\'s "env")');

command('tasks [task]', 'List the tasks, or show one with its options, columns and a sample.', [
  'tasks arithmetic',
]).option('--json', 'print JSON');

command('audit [task]', "Check that a task's expert wins and its cheats lose.", [
  'audit',
  'audit ./my-task.ts',
])
  .addOption(taskOption())
  .addOption(pipelineOption())
  .option('--count <n>', 'problems at each level (default: 50)', positiveInteger)
  .option('--json', 'print JSON');

command('report', "Write a run's report as one HTML file.", [
  'report --out nightly.html',
  'report --run last-good --sections charts.yaml',
])
  .option('--out <file>', 'where to write it', 'report.html')
  .option('--sections <file>', 'a YAML or JSON file whose "sections" take the place of the run\'s own')
  .addOption(runOption())
  .addOption(withinOption());

command('runs', 'List the runs in the store.', ['runs'])
  .option('--pipeline <name>', "list only this pipeline's")
  .option('--json', 'print JSON');

command(
  'diff [a] [b]',
  'Compare A (latest) with B (previous), problem by problem. Each is a run, RUN:MODEL or a model.',
  ['diff latest last-good --format markdown', 'diff student teacher'],
)
  .addOption(withinOption())
  .addOption(
    new Option('--format <format>', 'how to print it').choices(['text', 'json', 'markdown']).default('text'),
  )
  .option('--json', 'the same as --format json')
  .option('--flips <n>', 'flipped problems to list each way (default: 5, or 1000 in JSON)', Number);

command('tag <name>', 'Name a run. gc keeps the rows of tagged runs.', ['tag v1', 'tag v1 --run last-good'])
  .addOption(runOption())
  .addOption(withinOption())
  .option('--remove', 'remove the tag');

command('views', 'Print SQL that makes the views in your own DuckDB.', [
  'views --run all | duckdb nightly.duckdb',
])
  .addOption(runOption(', or "all"'))
  .addOption(withinOption());

command('verify', 'Check every shard and journal, and set aside what is damaged.', ['verify']).option(
  '--json',
  'print JSON',
);

command('gc', 'Free the rows of old runs. Paid replies stay, unless you say otherwise.', [
  'gc --keep 14',
  'gc --replies --dry-run',
])
  .option(
    '--keep <n>',
    "how many of each pipeline's latest runs keep their rows (default: 7)",
    positiveInteger,
  )
  .option('--replies', 'also drop the paid replies that only freed runs used')
  .option('--dry-run', 'only count')
  .option('--json', 'print JSON');

command('init [folder]', 'Write a starter project: a pipeline, a file of questions and a task.', [
  'init my-data',
]);
