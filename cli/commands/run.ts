import { parseAssignments } from '../../api/assignments.ts';
import { type RunOptions, run } from '../../api/run.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say } from '../output.ts';
import { openDisplay } from '../progress.ts';
import { runSummary } from '../run-summary.ts';

/** npx passes a Ctrl-C on although the terminal has sent it too, so one press can arrive twice. */
const DOUBLE_SIGNAL_GAP = 300;

type Flags = Omit<RunOptions, 'set'> & { set?: string[]; json?: boolean; dryRun?: boolean };

async function rehearse(pipeline: string, options: RunOptions, json: boolean | undefined): Promise<number> {
  const [{ dryRun }, { dryRunSummary }] = await Promise.all([
    import('../../api/dry-run.ts'),
    import('../dry-run-summary.ts'),
  ]);
  const plan = await dryRun(pipeline, options);
  await (json ? printJson(plan) : print(dryRunSummary(plan)));
  return EXIT.done;
}

export default async function runCommand(
  { set = [], json, dryRun, ...flags }: Flags,
  pipeline: string,
): Promise<number> {
  const options = { ...flags, set: parseAssignments(set, '--set') };
  if (dryRun) return rehearse(pipeline, { ...options, onMessage: say }, json);
  const display = await openDisplay();
  const [stop, abandon] = [new AbortController(), new AbortController()];
  let stoppedAt = 0;
  function onSignal(): void {
    if (!stop.signal.aborted) {
      stoppedAt = performance.now();
      display.message('Stopping. Calls in flight have 10 s to land; press Ctrl-C again to give them up.');
      stop.abort();
    } else if (abandon.signal.aborted) process.exit(EXIT.incomplete);
    else if (performance.now() - stoppedAt > DOUBLE_SIGNAL_GAP) abandon.abort();
  }
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);

  const result = await run(pipeline, {
    ...options,
    signal: stop.signal,
    abandonSignal: abandon.signal,
    onProgress: display.update,
    onMessage: display.message,
  }).finally(display.close);
  await (json ? printJson(result) : print(runSummary(result, flags.store)));
  if (result.status === 'complete') return EXIT.done;
  const failed = result.gates.filter((gate) => !gate.passed).map((gate) => `"${gate.name}"`);
  say(
    result.reason
      ? `\nIncomplete: ${result.reason} The same command resumes.`
      : `\nFailed gates: ${failed.join(', ')}.`,
  );
  return result.status === 'gates_failed' ? EXIT.checkFailed : EXIT.incomplete;
}
