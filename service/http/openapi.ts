import manifest from '../../package.json' with { type: 'json' };
import type { Endpoint } from './routes.ts';

const PARAMETERS = {
  after: { description: "The last page's `next`", schema: { type: 'integer', minimum: 0, default: 0 } },
  limit: { description: 'The most items in a page', schema: { type: 'integer', minimum: 1, default: 1000 } },
  filter: {
    description: 'A term with an optional condition, such as `trade(S, P) where P > 100`',
    schema: { type: 'string' },
  },
};

const objectOf = (members: Readonly<Record<string, string>>): object => ({
  type: 'object',
  properties: Object.fromEntries(Object.entries(members).map(([name, type]) => [name, { type }])),
});

function bodyOf(takes: NonNullable<Endpoint['takes']>): object {
  if ('types' in takes) return Object.fromEntries(takes.types.map((type) => [type, {}]));
  const members = Object.fromEntries(takes.members.map((name) => [name, 'string']));
  return {
    'application/json': { schema: { ...objectOf(members), required: takes.members, additionalProperties: false } },
  };
}

function operationOf({ url, role, summary, query = [], takes, gives, status = 200 }: Endpoint): object {
  const inPath = [...url.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const content =
    typeof gives === 'string' ? { [gives]: {} } : gives && { 'application/json': { schema: objectOf(gives) } };
  return {
    summary,
    security: role === 'anyone' ? [] : [{ token: [role] }],
    parameters: [...inPath, ...query.map((name) => ({ name, in: 'query', ...PARAMETERS[name] }))],
    requestBody: takes && { required: true, content: bodyOf(takes) },
    responses: { [status]: { description: 'Done', content }, default: { $ref: '#/components/responses/problem' } },
  };
}

export function openApiOf(endpoints: readonly Endpoint[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of endpoints)
    (paths[endpoint.url.replace(/:(\w+)/g, '{$1}')] ??= {})[endpoint.method.toLowerCase()] = operationOf(endpoint);
  const problem = objectOf({
    title: 'string',
    status: 'integer',
    detail: 'string',
    row: 'integer',
    diagnostics: 'array',
  });
  return {
    openapi: '3.1.0',
    info: { title: 'Situlog', version: manifest.version },
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { problem: { description: 'Refused', content: { 'application/problem+json': { schema: problem } } } },
    },
  };
}
