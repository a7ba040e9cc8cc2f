import { escapeControls } from '../io/output/escape.ts';
import type { Terminal } from './command.ts';

export function say(stream: Terminal, level: 'error' | 'warning' | 'note', message: string): void {
  stream.write(`${level}: ${escapeControls(message)}\n`);
}

export const hasColour = (stream: Terminal): boolean => stream.hasColors?.() ?? false;

/** `1 event`, `12,000 events` */
export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

export const grouped = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
