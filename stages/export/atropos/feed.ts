import { UsageError } from '../../../schemas/errors.ts';
import type { ExportOptions } from '../../../schemas/export.ts';
import { contentHash } from '../../../schemas/hash.ts';
import { plural } from '../../../schemas/text.ts';
import type { StageContext } from '../../stage.ts';
import { over } from '../batches.ts';
import type { Queries } from '../queries.ts';
import { AtroposApi, Refused } from './api.ts';
import { SentLog } from './sent-log.ts';

const DEFAULT_PATIENCE = 90;
/** A request is closed at this many characters. If its answer is lost, all its groups are in doubt. */
const REQUEST_LENGTH = 256 * 1024;
/** Other splits are held out, and a trainer must never see them. */
const SPLIT = 'train';
/** The same replies are the same group, even under new scores. */
const GROUP_ID =
  'left(md5([[_m.id, md5(_m.encoded.tokens::varchar)] for _m in _members]::varchar), 16) as _feed_id';

interface Sizes {
  groups: number;
  /** The most replies in a group, and the most tokens in a sequence. */
  replies: number;
  tokens: number;
}

function checkLimits({ replies, tokens }: Sizes, batchSize: number, tokenLimit: number, stage: string): void {
  if (batchSize % replies !== 0) {
    throw new UsageError(
      `${stage}: the trainer takes batches of ${batchSize}, which groups of ${replies} cannot fill. Set "groupSize" to a number that divides ${batchSize}.`,
    );
  }
  if (tokens >= tokenLimit) {
    throw new UsageError(
      `${stage}: the trainer takes fewer than ${tokenLimit} tokens a reply, and the longest has ${tokens}. Set "maxTokens: ${tokenLimit - 1}".`,
    );
  }
}

/** Sends a trainer the groups that it has not had yet. */
export async function feedTrainer(
  { feed, patience = DEFAULT_PATIENCE }: ExportOptions,
  queries: Queries,
  batches: string[],
  { shards, name, attempt, stopped, note }: StageContext,
  notify: (message: string) => void,
): Promise<void> {
  const api = new AtroposApi(feed as string, stopped);
  const log = new SentLog(shards.store.path('feeds', `${contentHash([api.url, attempt])}.log`));
  const groups = queries.ofSplit(SPLIT, GROUP_ID);
  const isDue = (id: string): boolean => (log.stateOf(id) ?? 'refused') === 'refused';
  const again = `"--fresh ${name}" sends every group again`;

  const due: Sizes = { groups: 0, replies: 0, tokens: 0 };
  const earlier = { sent: 0, sending: 0 };
  const sizes = `select _feed_id as id, len(scores) as replies, list_max([len(_t) for _t in tokens]) as tokens from (${groups})`;
  for (const batch of batches) {
    for (const { id, replies, tokens } of await shards.read<Sizes & { id: string }>(over(batch, sizes))) {
      if (isDue(id))
        Object.assign(due, {
          groups: due.groups + 1,
          replies: Math.max(due.replies, replies),
          tokens: Math.max(due.tokens, tokens),
        });
      else earlier[log.stateOf(id) === 'sent' ? 'sent' : 'sending']++;
    }
  }
  if (earlier.sent > 0)
    note(`${api.url} already had ${plural(earlier.sent, 'group')} from an earlier run; ${again}.`);
  if (earlier.sending > 0)
    note(
      `an earlier run never learnt whether ${plural(earlier.sending, 'group')} arrived, and this one did not repeat that; ${again}.`,
    );
  if (due.groups + earlier.sent + earlier.sending === 0)
    throw new UsageError(
      `${name}: only the split "${SPLIT}" is fed to a trainer, and it has no rows. Give a split that name.`,
    );
  if (due.groups === 0) return;

  const onWait = (): void => notify(`Waiting for a trainer to start at ${api.url}.`);
  const limits = await api.waitFor(() => api.limits(), patience, onWait);
  checkLimits(due, limits.batch_size, limits.max_token_len, name);
  const envId = await api.waitFor(
    () => api.register(name, due.replies, limits.max_token_len),
    patience,
    onWait,
  );

  let request = { ids: [] as string[], groups: [] as string[], length: 0 };
  let [sent, heldBack] = [0, 0];
  async function flush(): Promise<void> {
    const { ids, groups: bodies } = request;
    if (ids.length === 0) return;
    request = { ids: [], groups: [], length: 0 };
    stopped.throwIfAborted();
    log.record('sending', ids);
    try {
      heldBack = (await api.send(bodies)) ?? heldBack;
    } catch (error) {
      if (error instanceof Refused) log.record('refused', ids);
      throw error;
    }
    log.record('sent', ids);
    sent += ids.length;
  }

  const bodies = `select _feed_id, to_json(struct_pack(*columns(* exclude (_feed_id)))) from (select *, ${envId} as env_id from (${groups}))`;
  try {
    for (const batch of batches) {
      await shards.database.session(async (session) => {
        for await (const rows of (await session.stream(over(batch, bodies))).yieldRows()) {
          for (const [id, body] of rows as [string, string][]) {
            if (!isDue(id)) continue;
            request.ids.push(id);
            request.groups.push(body);
            request.length += body.length;
            if (request.length >= REQUEST_LENGTH) await flush();
          }
        }
      });
    }
    await flush();
  } finally {
    note(`sent ${plural(sent, 'group')} to ${api.url}.`);
    if (heldBack > 0)
      note(
        `the server holds back ${plural(heldBack, 'reply', 'replies')} from smaller groups. "groupSize" makes all groups one size.`,
      );
    // The groups are in its queue whether or not this is heard.
    await api.disconnect(envId).catch(() => undefined);
  }
}
