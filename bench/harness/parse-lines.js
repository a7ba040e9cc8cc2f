// Reads a file, parses each line as JSON, and does nothing else.
import { createReadStream } from 'node:fs';

let [rest, count] = ['', 0];
for await (const text of createReadStream(process.argv[2], 'utf8')) {
  const lines = (rest + text).split('\n');
  rest = lines.pop();
  for (const line of lines) if (JSON.parse(line) !== null) count++;
}
console.log(count);
