// Prints checkAnswer's verdicts on a file of cases, and its checks a CPU second.
import { checkAnswer } from 'rollmill';
import { readJsonl } from '../support/jsonl.mjs';

const cases = [];
for await (const row of readJsonl(process.argv[2])) cases.push(row);

const checkAll = () => cases.map(({ reply, answer }) => checkAnswer(reply, answer).correct);

/** Of all threads, so the compiler's and the collector's work counts. */
function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function rate(seconds) {
  const started = cpuSeconds();
  let checks = 0;
  while (checks === 0 || cpuSeconds() - started < seconds) checks += checkAll().length;
  return checks / (cpuSeconds() - started);
}

console.log(JSON.stringify({ cold: rate(0), warm: rate(Number(process.argv[3])), verdicts: checkAll() }));
