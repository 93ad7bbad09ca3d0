import { z } from 'zod';
import { columnsOf } from '../../schemas/columns.ts';
import { turnMessages } from '../../schemas/environment.ts';
import { contentId } from '../../schemas/hash.ts';
import { groupBy } from '../../schemas/lists.ts';
import { columnsFor, EPISODE_COLUMNS, ROW_SCHEMAS, type Step } from '../../schemas/rows.ts';
import type { Shards } from '../../store/shards.ts';
import { Extension, readColumns } from '../extend.ts';
import { episodicOrigins } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { columnsOfTurns, type Episode, turnOf } from '../turns.ts';
import type { Format } from './formats/format.ts';
import type { Preparation } from './prepare.ts';

/** What an example has of its own. It keeps the rest of its episode's columns. */
const exampleSchema = ROW_SCHEMAS.results
  .pick({
    problem_id: true,
    rollout_id: true,
    messages: true,
    reply: true,
    reasoning: true,
    status: true,
    reward: true,
    correct: true,
    input_tokens: true,
  })
  .extend({
    /** The messages of a conversation between its prompt and its last reply. */
    _earlier: z.array(z.object({ role: z.string(), content: z.string(), reasoning: z.string().nullable() })),
    _fault: z.string().nullable(),
  })
  .strip();
type Example = z.infer<typeof exampleSchema>;

/** All that one seat saw and said, at the reward of its episode. */
function conversationOf(row: Episode, steps: Step[]): Omit<Example, '_fault'> {
  const [first, last] = [steps[0], steps.at(-1)] as [Step, Step];
  const messages = steps.flatMap(({ observation, reply, reasoning }) => [
    { role: 'user', content: observation ?? '', reasoning: null },
    { role: 'assistant', content: reply ?? '', reasoning },
  ]);
  return {
    ...row,
    problem_id: contentId([row.problem_id, first.seat]),
    rollout_id: contentId([row.rollout_id, first.seat]),
    messages: turnMessages(row.messages, [], first.observation ?? ''),
    reply: last.reply,
    reasoning: last.reasoning,
    input_tokens: null,
    _earlier: messages.slice(1, -1),
  };
}

/** Makes examples of the model's own part in each episode. Single replies pass as they are. */
export function unfoldEpisodes(format: Format, shape: Shape, shards: Shards): Preparation {
  const conversations = Object.entries(episodicOrigins(shape)).flatMap(([name, { task }]) =>
    task.environment?.conversation ? name : [],
  );
  const added = columnsOf(exampleSchema.shape);
  const { _earlier, _fault, ...replaced } = added;
  const reads = { ...replaced, origin: columnsFor('results').origin as string, ...EPISODE_COLUMNS };
  const { advantage } = shape.columns;
  const staysWhole =
    format.holdsConversations && conversations.length === Object.keys(episodicOrigins(shape)).length;
  const columns = {
    ...columnsOfTurns(shape.columns),
    ...(staysWhole && advantage && { advantage }),
    ...added,
  };

  function examplesOf(row: Episode): Example[] {
    const asItIs = { ...row, _earlier: [], _fault: null };
    if (!row.episode) return [asItIs];
    const own = [...row.episode.entries()].filter(([, step]) => !step.partner);
    if (own.length === 0) return [{ ...asItIs, _fault: 'the model had no turn' }];
    if (own.some(([, step]) => step.observation === null))
      return [{ ...asItIs, _fault: 'the episode was played without text' }];
    const isConversation = conversations.includes(row.origin);
    if (!isConversation || !format.holdsConversations)
      return own.map(([index]) => ({ ...asItIs, ...turnOf(row, index, isConversation, row.origin) }));
    const seats = groupBy(
      own.map(([, step]) => step),
      (step) => String(step.seat),
    );
    return [...seats.values()].map((steps) => ({ ...conversationOf(row, steps), _fault: null }));
  }

  return {
    key: [conversations, format.holdsConversations],
    columns,
    async apply(input) {
      const output = new Extension<Example>(shards, input, added);
      let position = 0;
      for (const row of await readColumns<Episode>(shards, input, reads)) {
        // Parsing leaves out the episode itself, which would else be written once a turn.
        for (const example of examplesOf(row))
          output.add(row._row, position++, exampleSchema.parse(example), row.problem_id);
      }
      return output.write(columns);
    },
  };
}
