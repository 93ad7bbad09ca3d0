import type { GbnfJsonSchema, Llama, LlamaGrammar } from 'node-llama-cpp';
import type { JsonSchema } from '../../schemas/model.ts';
import { grammarSchema } from './grammar-schema.ts';

/** node-llama-cpp lets an integer have an exponent, as in 1e-5, and wants four line breaks after the value. */
function mended(grammar: string): string {
  return grammar
    .replace(
      /^((?:root|integer-number-rule) ::= "-"\? \("0" \| \[1-9\] \[0-9\]\{0,15\}\)) \(\[eE\].*\)\?/gm,
      '$1',
    )
    .replace(/ "(?:\\n){4}" \[\\n\]\*$/m, '');
}

/** The grammar of the replies that follow a JSON Schema. */
export async function grammarFor(llama: Llama, schema: JsonSchema): Promise<LlamaGrammar> {
  const { grammar } = await llama.createGrammarForJsonSchema<GbnfJsonSchema>(
    grammarSchema(schema) as GbnfJsonSchema,
  );
  return llama.createGrammar({ grammar: mended(grammar) });
}
