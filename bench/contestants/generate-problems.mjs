// Generates problems through the library on one worker, and prints how many it got and how many have a trace.
import { generateBatches } from 'rollmill';

const { task, ...settings } = JSON.parse(process.argv[2]);
const made = { rows: 0, traced: 0 };
for await (const batch of generateBatches(task, { ...settings, workers: 1 })) {
  made.rows += batch.length;
  made.traced += batch.filter((problem) => problem.trace).length;
}
console.log(JSON.stringify(made));
