import { z } from 'zod';
import { type Columns, columnsOf } from '../schemas/columns.ts';
import { turnMessages } from '../schemas/environment.ts';
import { settingError } from '../schemas/errors.ts';
import { contentId } from '../schemas/hash.ts';
import type { SettingsOf } from '../schemas/pipeline.ts';
import {
  type EpisodeFields,
  episodeFieldsSchema,
  NO_OUTCOME,
  problemSchema,
  type Result,
  replyFieldsSchema,
  type Step,
  scoreFieldsSchema,
  turnFieldsSchema,
} from '../schemas/rows.ts';
import type { Built } from '../store/cache.ts';
import { Extension, readColumns } from './extend.ts';
import { Ledger } from './ledger.ts';
import { episodicOrigins, ofOrigin, uniformShape } from './shape.ts';
import type { PlanStage, Slice } from './stage.ts';

export type Episode = Result & EpisodeFields;

const { system: _, sample: __, ...replyFields } = replyFieldsSchema.shape;
const { origin, problem_id, messages, answer } = problemSchema.shape;
/** What a turn has of its own. It keeps the rest of its episode's columns. */
const turnSchema = z.object({
  origin,
  problem_id,
  messages,
  answer,
  ...replyFields,
  ...scoreFieldsSchema.shape,
  ...turnFieldsSchema.shape,
});
type TurnFields = z.infer<typeof turnSchema>;

const NO_SCORE = { reward: null, criteria: null, correct: null, extracted: null, error_type: null };

export function turnOf(row: Episode, index: number, isConversation: boolean, stage: string): TurnFields {
  const steps = row.episode ?? [];
  const { seat, model, provider, partner, observation, reply, reasoning, status } = steps[index] as Step;
  const earlier = isConversation ? steps.slice(0, index).filter((step) => step.seat === seat) : [];
  const prompt = turnMessages(row.messages, earlier, observation ?? '');
  // Where a task scores no single steps, the model's own have their episode's score. A partner may be its opponent.
  const score = row.step_scores?.[index] ?? (partner ? NO_SCORE : row);
  return {
    ...NO_OUTCOME,
    origin: stage,
    problem_id: contentId([row.problem_id, prompt]),
    messages: prompt,
    answer: null,
    rollout_id: contentId([row.rollout_id, index]),
    model,
    provider,
    reply,
    reasoning,
    status,
    reward: score.reward,
    criteria: score.criteria as Result['criteria'],
    correct: score.correct,
    extracted: score.extracted,
    error_type: score.error_type,
    error: row.error,
    judge_explanation: row.step_scores || partner ? null : row.judge_explanation,
    episode_id: row.rollout_id,
    episode_reward: row.reward,
    step: index,
  };
}

/** An episode's columns that its turns keep. Its standing among other episodes says nothing of one turn's own reward. */
export function columnsOfTurns({ episode, step_scores, advantage, pass_rate, ...kept }: Columns): Columns {
  return kept;
}

export const plan: PlanStage<SettingsOf<'turns'>> = async ({ partners }, context) => {
  const { shards, name: stage } = context;
  const given = uniformShape(context, 'rollouts');
  const origins = episodicOrigins(given);
  if (!given.columns.episode)
    throw settingError(['from'], 'This stage needs episodes, and these rows are single replies. Remove it.');
  const isConversation = Object.fromEntries(
    Object.entries(origins).map(([name, { task }]) => [name, task.environment?.conversation ?? false]),
  );
  const kept = columnsOfTurns(given.columns);
  const columns = { ...kept, ...columnsOf(turnFieldsSchema.shape) };
  const reads = columnsOf({
    origin,
    problem_id,
    messages,
    rollout_id: replyFields.rollout_id,
    ...scoreFieldsSchema.shape,
    ...episodeFieldsSchema.shape,
  });

  async function build({ input }: Slice): Promise<Built> {
    const output = new Extension<TurnFields>(shards, input, columnsOf(turnSchema.shape));
    const ledger = new Ledger(shards);
    for (const row of await readColumns<Episode>(shards, input, reads)) {
      const wanted = [...(row.episode ?? []).entries()].filter(([, step]) => partners || !step.partner);
      const spoken = wanted.filter(([, step]) => step.observation !== null);
      if (!Object.hasOwn(origins, row.origin)) ledger.leave('a single reply', 1);
      else if (!row.episode) ledger.drop('the episode failed', `rollout ${row.rollout_id}`);
      ledger.leave('a turn with no text', wanted.length - spoken.length);
      for (const [index] of spoken) {
        output.add(
          row._row,
          ledger.tally.kept,
          turnOf(row, index, ofOrigin(isConversation, row.origin), stage),
        );
        ledger.keep();
      }
    }
    return { shards: await output.write(columns), ...(await ledger.close()) };
  }

  // A turn is no problem of its task, so no task can score it again.
  return {
    mode: 'each',
    shape: { kind: given.kind, columns, origins: {} },
    key: [stage, partners, isConversation],
    build,
  };
};
