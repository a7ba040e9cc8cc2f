// Stands for every consumer of the example: prints what it is sent, and where.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

createServer((request, response) => {
  void text(request).then((body) => {
    console.log(request.url, body);
    response.end();
  });
}).listen(9000, '127.0.0.1');
