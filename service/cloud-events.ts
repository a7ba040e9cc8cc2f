// The binary mode of CloudEvents, in which the attributes travel as headers.
import { parseJson, stringifyJson } from '../logic/json.ts';
import { messageOf, Problem } from './problem.ts';

export type Headers = Readonly<Record<string, string | string[] | undefined>>;

export const mediaTypeOf = (headers: Headers): string =>
  String(headers['content-type'] ?? '')
    .split(';')[0]!
    .trim()
    .toLowerCase();

/** The binding unquotes a header, and then percent-decodes it once. A stray `%` is kept, as some SDKs encode nothing. */
function attributeOf(header: string): string {
  const unquoted = /^"(.*)"$/.exec(header)?.[1]!.replace(/\\(.)/g, '$1') ?? header;
  return unquoted.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent);
}

function dataOf(type: string, body: Buffer): object {
  if (body.length === 0) return {};
  if (/^$|[/+]json$/.test(type)) return { data: parseJson(body.toString()) };
  return /^text\/|[/+]xml$/.test(type) ? { data: body.toString() } : { data_base64: body.toString('base64') };
}

/** The JSON of the event's structured form; undefined if the message is not in binary mode. Throws Problem. */
export function binaryCloudEvent(headers: Headers, body: Buffer): string | undefined {
  const type = mediaTypeOf(headers);
  if (headers['ce-specversion'] === undefined || type.startsWith('application/cloudevents')) return undefined;
  try {
    const attributes = Object.entries(headers)
      .filter(([name]) => name.startsWith('ce-'))
      .map(([name, value]) => [name.slice('ce-'.length), attributeOf(String(value))]);
    const envelope = { ...(Object.fromEntries(attributes) as object), datacontenttype: headers['content-type'] };
    return stringifyJson({ ...envelope, ...dataOf(type, body) });
  } catch (error) {
    throw new Problem(
      400,
      `the CloudEvent cannot be read: ${error instanceof RangeError ? 'it is nested too deeply' : messageOf(error)}`,
    );
  }
}

/** The headers that make a record, as the body, a CloudEvent. */
export const cloudEventHeaders = (identity: string, seq: number, kind: string): Record<string, string> => ({
  'ce-specversion': '1.0',
  'ce-id': String(seq),
  'ce-source': `urn:uuid:${identity}`,
  'ce-type': `situlog.${kind}`,
});
