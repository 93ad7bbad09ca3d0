import type { Task } from '../schemas/task.ts';

/** Each built-in task's module, relative to this folder. A module loads only when its task is used. */
const MODULES: Record<string, string> = {
  arithmetic: 'reasoning/arithmetic',
  chat: 'conversation/chat',
  completion: 'likelihood/completion',
  cube: 'cube/task',
  countdown: 'puzzles/countdown/task',
  fractions: 'reasoning/fractions',
  futoshiki: 'puzzles/futoshiki',
  hanabi: 'hanabi/task',
  'hanabi-game': 'hanabi/game-task',
  kenken: 'puzzles/kenken',
  'knights-knaves': 'puzzles/knights/task',
  'linear-equations': 'reasoning/linear-equations',
  philosophy: 'conversation/philosophy',
  punchline: 'likelihood/punchline',
  qa: 'reasoning/qa',
  solitaire: 'solitaire/task',
  style: 'conversation/style',
  sudoku: 'puzzles/sudoku',
  template: 'template/task',
};

export const TASK_NAMES: readonly string[] = Object.keys(MODULES);

export function taskModuleUrl(name: string): string {
  return new URL(`./${MODULES[name]}.js`, import.meta.url).href;
}

export async function builtInTask(name: string): Promise<Task> {
  return ((await import(taskModuleUrl(name))) as { default: Task }).default;
}
