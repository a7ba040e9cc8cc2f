import { binaryCloudEvent, type Headers } from '../cloud-events.ts';
import type { Message } from '../inlet.ts';
import { messageOf } from '../problem.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A broker's message: JSON, or a CloudEvent in binary mode with its headers as HTTP would have them. */
export function messageIn(headers: Headers, payload: Uint8Array): Message<never> {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  try {
    return { text: binaryCloudEvent(headers, bytes) ?? utf8.decode(bytes) };
  } catch (error) {
    return { text: bytes.toString(), fault: messageOf(error) };
  }
}
