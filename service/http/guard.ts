// Who may call a server: by `Host`, by `Origin`, and by token.
import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Problem } from '../problem.ts';

export type Role = 'produce' | 'read' | 'admin';

export interface Access {
  /** If any is set, every request needs one. The administrator's serves for all roles. */
  readonly tokens: Partial<Record<Role, string>>;
  /** The names, beside loopback, that `Host` may have. With tokens and no names, it may have any. */
  readonly hosts: readonly string[];
}

export const LOOPBACK_HOSTS: readonly string[] = ['localhost', '127.0.0.1', '[::1]'];

export const isLoopback = (host: string): boolean =>
  LOOPBACK_HOSTS.includes(host) || /^(127(\.\d+){3}|::1)$/.test(host);

export const hasTokens = ({ tokens }: Access): boolean => Object.values(tokens).some(Boolean);

const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

/** A page that has pointed its own name at this machine still sends that name as `Host`. */
function checkHost(access: Access, host: string): void {
  const name = host.replace(/:\d+$/, '');
  if (isLoopback(name) || access.hosts.includes(name) || (hasTokens(access) && access.hosts.length === 0)) return;
  throw new Problem(403, 'the Host header does not name this server; see "hosts" in the configuration');
}

function checkOrigin(headers: IncomingHttpHeaders, host: string): void {
  const { origin, 'sec-fetch-site': site = 'none', 'sec-fetch-dest': destination } = headers;
  const isOwn =
    origin === undefined
      ? site === 'none' || site === 'same-origin' || destination === 'document'
      : origin === `http://${host}` || origin === `https://${host}`;
  if (!isOwn) throw new Problem(403, 'a page of another origin may not call this server');
}

function checkToken({ tokens }: Access, authorization: string, role: Role): void {
  const given = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '';
  const held = Object.entries(tokens).flatMap(([name, token]) => (token && isSame(token, given) ? [name] : []));
  if (held.length === 0) throw new Problem(401, 'send a valid token, as "Authorization: Bearer TOKEN"');
  if (!held.includes(role) && !held.includes('admin')) throw new Problem(403, `this needs the ${role} token`);
}

/** Throws Problem. */
export function guard(access: Access, headers: IncomingHttpHeaders, role: Role | 'anyone'): void {
  const host = headers.host?.toLowerCase() ?? '';
  checkHost(access, host);
  checkOrigin(headers, host);
  if (role !== 'anyone' && hasTokens(access)) checkToken(access, headers.authorization ?? '', role);
}
