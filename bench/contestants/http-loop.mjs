import { Agent, request } from 'node:http';
import { askAll, baseUrl } from './loop.mjs';

const url = new URL(`${baseUrl}/chat/completions`);
const options = {
  method: 'POST',
  agent: new Agent({ keepAlive: true }),
  headers: { 'content-type': 'application/json' },
};

await askAll(
  (body) =>
    new Promise((resolve, reject) => {
      const sent = request(url, options, (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk));
        response.on('end', () => resolve(JSON.parse(Buffer.concat(chunks))));
      });
      sent.on('error', reject).end(JSON.stringify(body));
    }),
);
