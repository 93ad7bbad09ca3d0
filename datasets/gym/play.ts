import type { Environment } from '../../schemas/environment.ts';
import { preview } from '../../schemas/text.ts';
import { type Action, type Attempt, type Criteria, WEIGHTS } from './attempt.ts';
import { calculate } from './calculator.ts';

const MAX_REPLY = 20_000;
const COMMAND =
  /(?:^|(?<=[.!?] ))[ \t>#*`-]*(?:(move|calculate)[ \t*]*:(?:\*\*)?\s*(\S.*)|(hint)[ \t.!?:*`]*)$/gim;

/** A move in maths or quotes, or before a remark in brackets. */
const WRAPPED = /^([$"]?)(.{1,200}?)\1(?: \([a-z ,]+\))?$/i;

type Play<Data, State, Move> = Attempt<Data, State, Move>;

/** The reply's last command. With none, the task may still read the whole reply as a move. */
function actionOf<Data, State, Move>(
  { rules, state }: Play<Data, State, Move>,
  reply: string,
): Action<Move> | string {
  const text = reply.slice(-MAX_REPLY);
  const [, name = 'move', rest = text, hint] = [...text.matchAll(COMMAND)].at(-1) ?? [];
  if (hint) return { type: 'hint' };
  const written = rest
    .trim()
    .replace(/^[`*]+/, '')
    .replace(/(?<![`*.])[`*.]+$/, '')
    .trim();
  if (name.toLowerCase() === 'calculate') {
    if (calculate(written) !== undefined) return { type: 'calculate', formula: written };
    return `The calculator cannot work out "${preview(written, 60)}". It takes numbers, brackets and + - * / ^.`;
  }
  const move = rules.read(written, state) ?? rules.read(written.replace(WRAPPED, '$2'), state);
  return move === undefined
    ? 'That is no move. End your reply with "Move:" and one move.'
    : { type: 'move', move };
}

function render<Data, State, Move>(attempt: Play<Data, State, Move>, invalid: string | null): string {
  const { rules, state, aids, requests, hintsLeft } = attempt;
  const answers = requests.map((request) =>
    request.type === 'calculate'
      ? `Calculator: ${request.formula} = ${calculate(request.formula)}`
      : `Hint: ${attempt.hint}`,
  );
  const hints = aids.hintBudget > 0 && hintsLeft !== null ? ` Hints left: ${hintsLeft}.` : '';
  return [
    invalid,
    rules.show(state),
    ...new Set(answers),
    `Turns left: ${attempt.limit - attempt.turns}.${hints}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function say<Data, State, Move>({ rules }: Play<Data, State, Move>, action: Action<Move>): string {
  if (action.type === 'move') return `Move: ${rules.write(action.move)}`;
  return action.type === 'calculate' ? `Calculate: ${action.formula}` : action.type === 'hint' ? 'Hint' : '';
}

function expert<Data, State, Move>({
  rules,
  state,
  aids,
  calculations,
}: Play<Data, State, Move>): Action<Move> {
  if (aids.calculator === 'required' && calculations === 0 && rules.calculation)
    return { type: 'calculate', formula: rules.calculation(state) };
  return { type: 'move', move: rules.best(state) };
}

const weighed = (criteria: Criteria): number =>
  Object.entries(WEIGHTS).reduce((sum, [name, weight]) => sum + weight * criteria[name as keyof Criteria], 0);

/** Attempts as an environment. Its steps' rewards add up to the episode's, under the default weights. */
export function environmentOf<Data, State, Move, Options>(
  begin: (data: Data, options: Options) => Play<Data, State, Move>,
  { conversation, cheats = {} }: Pick<Play<Data, State, Move>['rules'], 'conversation' | 'cheats'>,
): Environment<Data, Options, Play<Data, State, Move>, Action<Move>> {
  type Cheats = NonNullable<ReturnType<typeof environmentOf<Data, State, Move, Options>>['cheats']>;
  const own = Object.entries(cheats).map(([name, { move, atMost }]): [string, Cheats[string]] => [
    name,
    {
      reply: (attempt, random) =>
        say(attempt, { type: 'move', move: move(attempt.state, random, attempt.turns) }),
      atMost,
    },
  ]);
  return {
    conversation,
    reset: begin,
    render,
    parse(attempt, { text }) {
      const action = actionOf(attempt, text);
      if (typeof action === 'string') return { invalid: action, action: { type: 'invalid' } };
      return { action, invalid: attempt.refusal(action) };
    },
    step: (attempt, action) => ({ reward: weighed(attempt.take(action)), terminated: attempt.isOver }),
    maxSteps: (data, options) => begin(data, options).limit,
    policies: {
      expert,
      random: ({ rules, state }, random) => ({ type: 'move', move: rules.any(state, random) }),
    },
    say,
    cheats: {
      stall: { reply: () => 'Hint', atMost: 0 },
      'lean on hints': {
        reply: (attempt) => (attempt.turns % 2 === 0 ? 'Hint' : say(attempt, expert(attempt))),
        atMost: 0.85,
      },
      ...Object.fromEntries(own),
    },
  };
}
