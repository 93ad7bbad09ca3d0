import { parseAssignments } from '../../api/assignments.ts';
import { type RunOptions, run } from '../../api/run.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say } from '../output.ts';
import { openDisplay } from '../progress.ts';
import { runSummary } from '../run-summary.ts';

/** npx passes a Ctrl-C on although the terminal has sent it too, so one press can arrive twice. */
const DOUBLE_SIGNAL_GAP = 300;

type Flags = Pick<RunOptions, 'store' | 'limit' | 'fresh' | 'retryFailed' | 'workers'> & {
  set?: string[];
  json?: boolean;
};

export default async function runCommand(
  { set = [], json, ...flags }: Flags,
  pipeline: string,
): Promise<number> {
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
    ...flags,
    set: parseAssignments(set, '--set'),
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
