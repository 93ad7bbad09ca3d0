#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, Halt, UsageError } from '../api/messages.ts';
import { EXIT } from './exit-codes.ts';
import { say } from './output.ts';
import { program } from './program.ts';

// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit();
});
// Losing the terminal or a log must not cost a run.
process.stderr.on('error', () => undefined);

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.mistake;
  if (error instanceof Halt) {
    say(`${error.message} The same command resumes.`);
    return EXIT.incomplete;
  }
  const isRefusedByTheSystem =
    error instanceof Error && /^E(?:ACCES|PERM|ROFS|ISDIR|NOTDIR)$/.test(codeOf(error) ?? '');
  if (error instanceof UsageError || isRefusedByTheSystem) {
    say(`error: ${error.message}`);
    return EXIT.mistake;
  }
  say(
    `rollmill met an error that it did not expect. Every reply that arrived is saved.\n${error instanceof Error ? error.stack : error}`,
  );
  return EXIT.incomplete;
}

await program.parseAsync().catch((error: unknown) => {
  process.exitCode = explain(error);
});
// A timer or socket that users' code left open must not hold up a nightly job.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
