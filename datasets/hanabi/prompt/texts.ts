import { NOTHING_KNOWN } from '../deduction.ts';

export const RULES = `- There are five colours (R, Y, G, W, B), each with the ranks 1, 1, 1, 2, 2, 3, 3, 4, 4, 5. You see every hand but your own.
- The team builds a firework of each colour from 1 to 5, and scores a point a card.
- Play: a card that is next on its firework scores, and a 5 also returns a hint token. Any other card is discarded and costs a life. Losing the third life ends the game with a score of 0.
- Discard: returns a hint token. It is not allowed while the team has all 8.
- Hint: costs a token, names a colour or a rank, and touches every such card in one other hand. It must touch at least one.
- After the last card is drawn, every player has one more turn.`;

export const ADVICE = `- Your teammates take a hint to mean only what it says. They play a card once hints and the cards in sight show it to be playable, or very likely so.
- Give hints that make a playable card known, or that mark the last copy of a card before it is discarded.
- Discard a card that is known to be useless, or else your oldest card that no hint has touched.
- Lives are worth keeping. Do not play on a poor chance while there are cards to draw.`;

export const ROUTINE = `1. For each of your cards, list the colours and ranks that are still possible.
2. Count the copies of each such card, less those in the fireworks, the discards and the other hands.
3. From those counts, work out the chance that the card is playable, useless, or a last copy.
4. For each hint, ask what its receiver would then know and do.
5. Rate every legal move, and choose the best.`;

export const DEDUCTION = `For every card in every hand, yours included, write what its holder knows from hints alone: the colours still possible in the order RYGWB, then the ranks still possible in the order 12345.
- A card that has just been dealt or drawn is ${NOTHING_KNOWN}.
- A card that a hint touches keeps only that colour or rank. Every other card in that hand loses it. So a hint about colour R makes a new card R12345 if it touches it, and YGWB12345 if not.
- card0 is the oldest card. When a card is played or discarded, the later cards move down one slot with what is known of them, and a drawn card goes last.
- Do not count cards, and do not use what you see in other hands.`;

export const REPLY = `End your reply with one JSON object of this form:
{"deduction": {"you": {"card0": "<colours and ranks>", ...}, "player+1": {...}, ...}, "move_ratings": {"0": <from -1 to 1>, ...}, "reason": "<a sentence or two>", "action": <the number of one legal move>}`;
