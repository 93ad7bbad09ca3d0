const LETTERS = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
export const END = 128;
/** The one token of two letters, "ab", which encoding never gives. */
export const AB = 129;

export const codes = (text: string) => [...text].map((letter) => letter.charCodeAt(0));

/** Files of a tokenizer in which an ASCII letter's id is its code. A message is "u:", "a:" or "s:", its text, END and a newline. */
export const TINY_TOKENIZER = {
  'tiny/tokenizer.json': {
    added_tokens: [{ id: END, content: '<end>', special: true }],
    normalizer: null,
    pre_tokenizer: null,
    post_processor: null,
    decoder: { type: 'Fuse' },
    model: {
      type: 'BPE',
      unk_token: '?',
      vocab: { ...Object.fromEntries(LETTERS.map((letter, code) => [letter, code])), '<end>': END, ab: AB },
      merges: [],
    },
  },
  'tiny/tokenizer_config.json': {
    eos_token: { content: '<end>' },
    chat_template:
      "{% for m in messages %}{{ m.role[0] + ':' + m.content + eos_token + '\n' }}{% endfor %}{% if add_generation_prompt %}a:{% endif %}",
  },
};
