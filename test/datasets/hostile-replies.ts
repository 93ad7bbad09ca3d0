const PIECES = [
  ...'9 .,{(*_#-~\n½²A',
  ...[
    '1 ',
    '1,',
    '1/',
    '1.',
    '1\n',
    '111,',
    '111 ',
    '9^',
    '9^{',
    '1e9',
    '1 or ',
    '1 = ',
    '(1) ',
    '<<',
    '~~a',
  ],
  ...[
    '\\boxed{',
    '\\boxed{1}',
    '\\frac{',
    '\\frac{1}{',
    '\\text{',
    '\\text ',
    '<answer>',
    '<think>',
    '</think>',
  ],
  ...[
    'Answer: ',
    'Answer:\n',
    'the answer is 1. ',
    '#### ',
    'A) ',
    'A. ',
    'one ',
    'yes, ',
    'is ',
    'if ',
    '. Wait',
  ],
  ...['that is ', '\nQ: ', 'Check:\n', '. yes', '**1** ', 'J. K. '],
];
const FRAMES = ['@', 'Answer: 1@', '\\boxed{@}', 'Answer: 2. Wait, @ 1'];

/** Replies of about `length` characters that repeat one piece, which is what makes a pattern backtrack. */
export function* hostileReplies(length: number) {
  for (const piece of PIECES) {
    const run = piece.repeat(length / piece.length);
    for (const frame of FRAMES)
      yield { name: frame.replace('@', `${piece}…`), reply: frame.replace('@', run) };
  }
}
