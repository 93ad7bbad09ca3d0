import { describeTask, type FieldDescription, listTasks, type TaskDescription } from '../../api/tasks.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, table } from '../output.ts';

const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');
const stagesOf = (task: TaskDescription): string => (task.generates ? 'generate, load' : 'load');

function fieldText(
  { name, type, required, description, default: fallback }: FieldDescription,
  shapes?: string,
): string {
  const facts = [
    type,
    shapes && `shapes the ${shapes}`,
    required ? 'required' : fallback === undefined ? 'optional' : `default ${JSON.stringify(fallback)}`,
  ];
  return `${name} (${facts.filter(Boolean).join('; ')})${description ? `\n    ${description}` : ''}`;
}

function taskText(task: TaskDescription): string {
  const { sample } = task;
  const sections: [string, string[]][] = [
    ['Stages', [stagesOf(task)]],
    ['Kinds', [...task.kinds]],
    ['Columns', task.columns.map((column) => fieldText(column))],
    ['Options', task.options.map((option) => fieldText(option, option.shapes))],
    ['Criteria', Object.entries(task.weights).map(([name, weight]) => `${name} (weight ${weight})`)],
    ['Roles', [...task.roles]],
    ['Scripted policies', task.policies],
    [
      task.episodic ? 'Sample prompt, which each turn adds to' : 'Sample prompt',
      sample?.messages.map(({ role, content }) => `[${role}] ${content}`) ?? [],
    ],
    ['Its answer', sample?.answer ? [sample.answer] : []],
  ];
  const texts = sections.flatMap(([title, lines]) =>
    lines.length > 0 ? `${title}:\n${indent(lines.join('\n'))}` : [],
  );
  return [`${task.name}: ${task.summary}`, ...texts].join('\n\n');
}

export default async function tasksCommand({ json }: { json?: boolean }, name?: string): Promise<number> {
  const tasks = name === undefined ? await listTasks() : [await describeTask(name)];
  if (json) await printJson(tasks);
  else if (name !== undefined) await print(tasks.map(taskText).join());
  else
    await print(
      table(
        ['task', 'stages', 'summary'],
        tasks.map((task) => [task.name, stagesOf(task), task.summary]),
      ),
    );
  return EXIT.done;
}
