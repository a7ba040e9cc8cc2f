import { attempt } from './isolate.js';

const [url, name, input] = process.argv.slice(2);
const { [name]: measure } = await import(url);
console.log(JSON.stringify(attempt(() => measure(JSON.parse(input)))));
