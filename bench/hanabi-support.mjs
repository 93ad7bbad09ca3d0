/** CPU seconds of all threads, so the compiler's and the collector's work counts. */
export function timed(work) {
  const started = process.cpuUsage();
  const value = work();
  const { user, system } = process.cpuUsage(started);
  return { value, seconds: (user + system) / 1e6 };
}

/** Self-play, with totals over all games. */
export function playGames(game, bot, count, random) {
  const { table, view } = game;
  const totals = { moves: 0, score: 0, squares: 0, boardScore: 0, bombed: 0 };
  for (let deal = 0; deal < count; deal++) {
    game.dealShuffled(random);
    while (!table.end) game.move(bot(view, random));
    totals.moves += table.turn;
    totals.score += table.score;
    totals.squares += table.score ** 2;
    totals.boardScore += table.boardScore;
    totals.bombed += Number(table.lives === 0);
  }
  return totals;
}
