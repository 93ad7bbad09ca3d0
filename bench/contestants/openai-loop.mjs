import OpenAI from 'openai';
import { askAll, baseUrl } from './loop.mjs';

const client = new OpenAI({ baseURL: baseUrl, apiKey: 'unused' });
await askAll((body) => client.chat.completions.create(body));
