// Plays random games on the Hanabi Learning Environment's compiled library, and prints its moves a CPU second.
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>

#include "pyhanabi.h"

static double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

int main(int, char** arguments) {
  const char* settings[] = {"players", arguments[1], "seed", "1"};
  const double seconds = std::atof(arguments[2]);
  const int dealer = -1;
  pyhanabi_game_t game;
  NewGame(&game, 4, settings);
  std::minstd_rand random(1);
  long moves = 0, games = 0;
  const double started = cpu_seconds();
  while (cpu_seconds() - started < seconds) {
    for (int batch = 0; batch < 1000; batch++, games++) {
      pyhanabi_state_t state;
      NewState(&game, &state);
      while (StateEndOfGameStatus(&state) == 0) {
        if (StateCurPlayer(&state) == dealer) {
          StateDealRandomCard(&state);
          continue;
        }
        void* legal = StateLegalMoves(&state);
        pyhanabi_move_t move;
        GetMove(legal, random() % NumMoves(legal), &move);
        StateApplyMove(&state, &move);
        DeleteMove(&move);
        DeleteMoveList(legal);
        moves++;
      }
      DeleteState(&state);
    }
  }
  std::printf("{\"rate\": %f, \"movesPerGame\": %f}\n", moves / (cpu_seconds() - started),
              static_cast<double>(moves) / games);
}
