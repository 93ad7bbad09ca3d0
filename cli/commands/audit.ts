import { parseAssignments } from '../../api/assignments.ts';
import { type AuditOptions, audit } from '../../api/audit.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say, table } from '../output.ts';

type Flags = AuditOptions & { option?: string[]; json?: boolean };

export default async function auditCommand(
  { option = [], json, ...flags }: Flags,
  task?: string,
): Promise<number> {
  const findings = await audit(task, {
    ...flags,
    options: parseAssignments(option, '--option'),
    onMessage: say,
  });
  const rows = findings.map(({ task: name, player, reward, claim, verdict, detail }) => [
    name,
    player,
    reward?.toFixed(3) ?? '-',
    claim,
    `${verdict === 'fails' ? 'FAILS' : verdict}${detail ? `: ${detail}` : ''}`,
  ]);
  await (json ? printJson(findings) : print(table(['task', 'player', 'reward', 'claim', 'verdict'], rows)));
  return findings.some((finding) => finding.verdict === 'fails') ? EXIT.checkFailed : EXIT.done;
}
