import { parseJson } from '../../../logic/json.ts';

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

export const access = { token: '' };

/** Gives JSON as a value, and anything else as text. Throws Refusal. */
export async function request<Answer>(method: string, path: string, body?: BodyInit): Promise<Answer> {
  const headers: HeadersInit = access.token ? { authorization: `Bearer ${access.token}` } : {};
  const response = await fetch(location.origin + path, { method, body, headers }).catch(() => {
    throw new Refusal(0, 'the server does not answer');
  });
  const text = await response.text();
  const answer = response.headers.get('content-type')?.includes('json') ? parseJson(text) : text;
  if (!response.ok) throw new Refusal(response.status, (answer as { detail?: string }).detail ?? text);
  return answer as Answer;
}

export const ask = <Answer>(name: string, body: object): Promise<Answer> =>
  request('POST', `/workbench/${name}`, JSON.stringify(body));
