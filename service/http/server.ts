// A guarded HTTP server that answers errors as problem+json. It knows nothing of stores or engines.
import { STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Writable } from 'node:stream';
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { InputError } from '../../engine/input-error.ts';
import { CompileError, diagnosticJson } from '../../kb/diagnostic.ts';
import { Fault, LimitExceeded } from '../../logic/fault.ts';
import { messageOf, Problem } from '../problem.ts';
import { type Access, guard, hasTokens, isLoopback, type Role } from './guard.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** By default, `read`. */
    role?: Role | 'anyone';
  }
}

export interface ServerOptions extends Access {
  readonly host: string;
  /** Takes the log, as lines of JSON. */
  readonly stderr: Writable;
  readonly logLevel: string;
  readonly bodyBytes: number;
}

const MOST_CONNECTIONS = 10_000;

export function problemOf(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof CompileError)
    return new Problem(422, error.message, { diagnostics: error.diagnostics.map(diagnosticJson) });
  if (error instanceof InputError) return new Problem(400, error.message);
  if (error instanceof Fault || error instanceof LimitExceeded) return new Problem(422, error.message);
  const { statusCode = 500 } = error as { statusCode?: number };
  return statusCode < 500 ? new Problem(statusCode, messageOf(error)) : undefined;
}

function refuse(error: unknown, reply: FastifyReply): void {
  const problem = problemOf(error);
  if (problem === undefined) reply.log.error(error);
  const { status, message: detail, members } = problem ?? new Problem(500, 'an internal error; see the log');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) reply.header('retry-after', '1');
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, detail, ...members };
  void reply
    .code(status)
    .type('application/problem+json')
    .send(Buffer.from(JSON.stringify(body)));
}

/** Every body reaches its handler as a Buffer. Throws InputError if the host needs a token and there is none. */
export function createServer(options: ServerOptions): FastifyInstance {
  const { host, stderr, logLevel, bodyBytes } = options;
  if (!isLoopback(host) && !hasTokens(options))
    throw new InputError(
      `--host ${host} can be reached from other machines, so it needs a token; set SITULOG_ADMIN_TOKEN`,
    );
  const app = Fastify({
    logger: { level: logLevel, stream: stderr, base: undefined, formatters: { level: (level) => ({ level }) } },
    logController: new Fastify.LogController({ disableRequestLogging: true }),
    bodyLimit: bodyBytes,
    requestTimeout: 60_000,
    return503OnClosing: false,
    frameworkErrors: (error, _, reply) => refuse(error, reply),
  });
  app.server.maxConnections = MOST_CONNECTIONS;
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  app.addHook('onRequest', (request, reply, done) => {
    reply.header('x-content-type-options', 'nosniff');
    guard(options, request.headers, request.routeOptions.config.role ?? 'read');
    done();
  });
  app.setErrorHandler((error, _, reply) => {
    const isTooLarge = (error as { code?: string }).code === 'FST_ERR_CTP_BODY_TOO_LARGE';
    refuse(isTooLarge ? new Problem(413, `the body is over the limit of ${bodyBytes} bytes`) : error, reply);
  });
  app.setNotFoundHandler(({ method, url }, reply) => refuse(new Problem(404, `there is no ${method} ${url}`), reply));
  return app;
}

/** Writes `listening on URL` ahead of any line of the log, and gives the URL. Throws InputError. */
export async function listen(app: FastifyInstance, host: string, port: number, stderr: Writable): Promise<string> {
  const { level } = app.log;
  app.log.level = 'silent';
  try {
    await app.listen({ host, port });
  } catch (error) {
    throw new InputError(`cannot listen on ${host}:${port}: ${messageOf(error)}`);
  } finally {
    app.log.level = level;
  }
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
  stderr.write(`listening on ${url}\n`);
  return url;
}
