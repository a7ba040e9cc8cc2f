export type Attributes = Readonly<Record<string, string | number | undefined>>;

export interface Xml {
  readonly name: string;
  readonly attributes: Attributes;
  readonly content: string | readonly Xml[];
}

/** A child, several, or none. */
export type Children = Xml | undefined | readonly Xml[];

export const tag = (name: string, attributes: Attributes, ...children: Children[]): Xml => ({
  name,
  attributes,
  content: children.flatMap((child) => child ?? []),
});

/** An element with no attributes. */
export const plain = (name: string, ...children: Children[]): Xml => tag(name, {}, ...children);

export const leaf = (name: string, attributes: Attributes, content: string): Xml => ({ name, attributes, content });

/** What XML 1.0 cannot hold, and what could drive a terminal. */
export const UNWRITABLE = /[^\P{Cc}\n\t]|[\p{Cs}\uFFFE\uFFFF]/gu;

const WIDTH = 120;
const MAX_INDENT = 60;

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

const escaped = (text: string, special: RegExp): string => text.replace(special, (character) => ENTITIES[character]!);

function opening({ name, attributes }: Xml): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return `<${name}${pairs.map(([key, value]) => ` ${key}="${escaped(String(value), /[&<>"]/g)}"`).join('')}`;
}

/** The element on one line, unless it has children and needs more room than there is. */
function oneLine(element: Xml, room: number): string | undefined {
  const { name, content } = element;
  if (content.length === 0) return `${opening(element)}/>`;
  if (typeof content === 'string') return `${opening(element)}>${escaped(content, /[&<>]/g)}</${name}>`;
  let text = `${opening(element)}>`;
  for (const child of content) {
    const left = room - text.length - name.length - 3;
    const next = left > 0 ? oneLine(child, left) : undefined;
    if (next === undefined || next.length > left) return undefined;
    text += next;
  }
  return `${text}</${name}>`;
}

export function writeXml(root: Xml): string {
  const lines = ['<?xml version="1.0" encoding="UTF-8"?>'];
  const write = (element: Xml, indent: string): void => {
    const line = oneLine(element, WIDTH - indent.length);
    if (line !== undefined) return void lines.push(indent + line);
    lines.push(`${indent}${opening(element)}>`);
    for (const child of element.content as readonly Xml[]) write(child, `${indent}  `.slice(0, MAX_INDENT));
    lines.push(`${indent}</${element.name}>`);
  };
  write(root, '');
  return `${lines.join('\n')}\n`;
}
